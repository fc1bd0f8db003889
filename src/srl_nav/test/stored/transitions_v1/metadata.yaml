rosbag2_bagfile_information:
  compression_format: ''
  compression_mode: ''
  custom_data: null
  duration:
    nanoseconds: 71400000000
  files:
  - duration:
      nanoseconds: 71400000000
    message_count: 120
    path: transitions_v1.db3
    starting_time:
      nanoseconds_since_epoch: 1000000000
  message_count: 120
  relative_file_paths:
  - transitions_v1.db3
  ros_distro: rosbags
  starting_time:
    nanoseconds_since_epoch: 1000000000
  storage_identifier: sqlite3
  topics_with_message_count:
  - message_count: 120
    topic_metadata:
      name: /transition
      offered_qos_profiles: ''
      serialization_format: cdr
      type: srl_nav_interfaces/msg/Transition
      type_description_hash: 
        RIHS01_a3be620793698b1911b6ea44cce815fcbaf259935619faafb6b2db2018ab714a
  version: 8
