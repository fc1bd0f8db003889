// Runs a Gazebo server and steps it on request, since Fortress has no Python bindings for its transport.
// Usage: stepper SDF WORLD ROBOT SOCKET PHYSICS_STEP. A request is four doubles: a kind and its arguments.

#include <unistd.h>

#include <cmath>
#include <condition_variable>
#include <mutex>
#include <vector>

#include <ignition/common/Console.hh>
#include <ignition/gazebo/Server.hh>
#include <ignition/transport/Node.hh>

namespace msgs = ignition::msgs;

enum Kind { ADVANCE, TELEPORT, FRAME };

// The newest message of a topic.
template <class Message>
class Newest {
 public:
  Newest(ignition::transport::Node &node, const std::string &topic) {
    node.Subscribe(topic, &Newest::Keep, this);
  }

  // Waits for ever; the caller of this program has the time limit.
  Message From(double time) {
    std::unique_lock lock(mutex);
    arrived.wait(lock, [&] {
      const auto &stamp = message.header().stamp();
      return stamp.sec() + 1e-9 * stamp.nsec() > time - 1e-4;
    });
    return message;
  }

 private:
  void Keep(const Message &newer) {
    std::lock_guard lock(mutex);
    message = newer;
    arrived.notify_all();
  }

  std::mutex mutex;
  std::condition_variable arrived;
  Message message;
};

void AppendPose(std::vector<double> &answer, const msgs::Odometry &odometry) {
  const auto &p = odometry.pose().position();
  const auto &q = odometry.pose().orientation();
  const double yaw = std::atan2(2 * (q.w() * q.z() + q.x() * q.y()), 1 - 2 * (q.y() * q.y() + q.z() * q.z()));
  answer.insert(answer.end(), {p.x(), p.y(), yaw});
}

int main(int, char **argv) {
  const std::string world = argv[2], robot = argv[3];
  const double physicsStep = std::stod(argv[5]);
  FILE *requests = fdopen(std::stoi(argv[4]), "r"), *answers = fdopen(dup(std::stoi(argv[4])), "w");
  const auto send = [&](const void *data, uint64_t size) {
    fwrite(&size, sizeof size, 1, answers);
    fwrite(data, 1, size, answers);
    fflush(answers);
  };

  ignition::common::Console::SetVerbosity(1);
  ignition::gazebo::ServerConfig config;
  config.SetSdfFile(argv[1]);
  ignition::gazebo::Server server(config);
  ignition::transport::Node node;
  Newest<msgs::Odometry> truth(node, "/true_pose"), wheels(node, "/odom");
  Newest<msgs::LaserScan> scans(node, "/scan");
  Newest<msgs::Image> images(node, "/image");
  Newest<msgs::Twist> echoes(node, "/cmd_vel");
  auto commands = node.Advertise<msgs::Twist>("/cmd_vel");

  double request[4], now = 0;
  int64_t sent = 0;
  while (fread(request, sizeof request, 1, requests)) {
    std::vector<double> answer;
    if (request[0] == ADVANCE) {
      msgs::Twist command;
      command.mutable_linear()->set_x(request[1]);
      command.mutable_angular()->set_z(request[2]);
      // One thread delivers messages in order, so the second's echo shows that the wheels have the first.
      for (int copy = 0; copy < 2; ++copy) {
        command.mutable_header()->mutable_stamp()->set_sec(++sent);
        commands.Publish(command);
      }
      echoes.From(sent);
      if (!server.Run(true, request[3], false)) return 1;
      now += request[3] * physicsStep;
      AppendPose(answer, truth.From(now));
      AppendPose(answer, wheels.From(now));
    } else if (request[0] == TELEPORT) {
      msgs::Pose pose;
      pose.set_name(robot);
      pose.mutable_position()->set_x(request[1]);
      pose.mutable_position()->set_y(request[2]);
      pose.mutable_orientation()->set_z(std::sin(request[3] / 2));
      pose.mutable_orientation()->set_w(std::cos(request[3] / 2));
      msgs::Boolean reply;
      bool done = false;
      if (!node.Request("/world/" + world + "/set_pose", pose, 10000, reply, done) || !done) return 1;
    } else {
      const auto image = images.From(now);
      send(image.data().data(), image.data().size());
      const auto scan = scans.From(now);
      answer = {static_cast<double>(image.height()), scan.angle_min(), scan.angle_step(), scan.range_max()};
      answer.insert(answer.end(), scan.ranges().begin(), scan.ranges().end());
    }
    send(answer.data(), answer.size() * sizeof(double));
  }
  _exit(0);  // the renderer often hangs or crashes in its destructors
}
