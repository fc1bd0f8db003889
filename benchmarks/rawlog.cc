// Lines of stamp, x, y, yaw and 181 ranges on standard input, to one of MRPT's files.
// Usage: rawlog OUT.rawlog, with odometry as the poses, or rawlog OUT.simplemap, with known poses.
#include <mrpt/io/CFileGZOutputStream.h>
#include <mrpt/maps/CSimpleMap.h>
#include <mrpt/obs/CActionCollection.h>
#include <mrpt/obs/CActionRobotMovement2D.h>
#include <mrpt/obs/CObservation2DRangeScan.h>
#include <mrpt/obs/CSensoryFrame.h>
#include <mrpt/poses/CPose3DPDFGaussian.h>
#include <mrpt/serialization/CArchive.h>

#include <iostream>
#include <optional>

int main(int, char** arguments) {
  using namespace mrpt;
  const bool is_map = std::string(arguments[1]).find(".simplemap") != std::string::npos;
  io::CFileGZOutputStream file(arguments[1]);
  auto archive = serialization::archiveFrom(file);
  maps::CSimpleMap map;
  obs::CActionRobotMovement2D::TMotionModelOptions model;
  model.modelSelection = obs::CActionRobotMovement2D::mmGaussian;
  model.gaussianModel.minStdXY = 0.03, model.gaussianModel.minStdPHI = 0.03;
  std::optional<poses::CPose2D> last;
  for (double stamp, x, y, yaw; std::cin >> stamp >> x >> y >> yaw;) {
    auto scan = obs::CObservation2DRangeScan::Create();
    scan->timestamp = Clock::fromDouble(stamp), scan->aperture = M_PI, scan->maxRange = 80;
    scan->resizeScan(181);
    for (int beam = 0; beam < 181; ++beam) {
      float range;
      std::cin >> range;
      scan->setScanRange(beam, range), scan->setScanRangeValidity(beam, range < 80);
    }
    obs::CSensoryFrame frame;
    frame.insert(scan);
    const poses::CPose2D pose(x, y, yaw);
    obs::CActionRobotMovement2D motion;
    motion.computeFromOdometry(pose - last.value_or(pose), model);
    motion.timestamp = scan->timestamp, last = pose;
    obs::CActionCollection actions;
    actions.insert(motion);
    if (is_map) map.insert(poses::CPose3DPDFGaussian::Create(poses::CPose3D(pose)), obs::CSensoryFrame::Create(frame));
    else archive << actions << frame;
  }
  if (is_map) archive << map;
}
