#include "outputs/pictures/picture_recorders.hpp"

#include <string>
#include <utility>

#include "outputs/pictures/animation.hpp"

namespace loam {
namespace {

class ImageRecorder : public Recorder {
 public:
  ImageRecorder(std::filesystem::path path, const Viewport& viewport, PictureStyle style)
      : path_(std::move(path)), viewport_(viewport), style_(style) {}

  void finish(const World& world, const Stretch& /*stretch*/) override {
    Camera camera(world.settings(), viewport_, style_);
    const std::string bytes = png_of(published(camera.draw(camera.frame_of(world))));
    OutputFile file(path_);
    file.write(bytes);
    file.flush();
  }

 private:
  std::filesystem::path path_;
  Viewport viewport_;
  PictureStyle style_;
};

class VideoRecorder : public Recorder {
 public:
  VideoRecorder(std::filesystem::path path, const Viewport& viewport, PictureStyle style, VideoPace pace)
      : Recorder(pace.ticks_per_frame),
        path_(std::move(path)),
        viewport_(viewport),
        style_(style),
        frames_per_second_(pace.frames_per_second) {}

  void start(const World& world) override {
    camera_.emplace(world.settings(), viewport_, style_);
    animation_.emplace(path_, viewport_.width(), viewport_.height());
    record(world);
  }

  // A frame lasts whole milliseconds, so what is left over goes to the next.
  void record(const World& world) override {
    carried_ += 1000;
    animation_->add(camera_->draw(camera_->frame_of(world)), carried_ / frames_per_second_);
    carried_ %= frames_per_second_;
  }

  void finish(const World& world, const Stretch& /*stretch*/) override {
    if (!is_due(world.tick())) record(world);
  }

 private:
  std::filesystem::path path_;
  Viewport viewport_;
  PictureStyle style_;
  int frames_per_second_;
  int carried_ = 0;
  std::optional<Camera> camera_;
  std::optional<Animation> animation_;
};

}  // namespace

std::unique_ptr<Recorder> image_recorder(std::filesystem::path path, const Viewport& viewport,
                                         PictureStyle style) {
  return std::make_unique<ImageRecorder>(std::move(path), viewport, style);
}

std::unique_ptr<Recorder> video_recorder(std::filesystem::path path, const Viewport& viewport,
                                         PictureStyle style, VideoPace pace) {
  return std::make_unique<VideoRecorder>(std::move(path), viewport, style, pace);
}

}  // namespace loam
