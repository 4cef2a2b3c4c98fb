#include "outputs/pictures/picture_recorders.hpp"

#include <png.h>

#include <stdexcept>
#include <string>
#include <utility>

#include "outputs/pictures/animation.hpp"

namespace loam {
namespace {

void write_png(const std::filesystem::path& path, const Image& image) {
  static_assert(sizeof(Rgb) == 3);
  png_image header{.version = PNG_IMAGE_VERSION,
                   .width = static_cast<png_uint_32>(image.width),
                   .height = static_cast<png_uint_32>(image.height),
                   .format = PNG_FORMAT_RGB};
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(header);
  std::string bytes(size, '\0');
  if (png_image_write_to_memory(&header, bytes.data(), &size, 0, image.pixels.data(), 0, nullptr) == 0)
    throw std::runtime_error(std::string("cannot encode a PNG: ") + header.message);

  OutputFile file(path);
  file.write({bytes.data(), size});
  file.flush();
}

class ImageRecorder : public Recorder {
 public:
  ImageRecorder(std::filesystem::path path, const Viewport& viewport, PictureStyle style)
      : path_(std::move(path)), viewport_(viewport), style_(style) {}

  void finish(const World& world, const Stretch& /*stretch*/) override {
    Camera camera(world.settings(), viewport_, style_);
    write_png(path_, camera.draw(camera.frame_of(world)));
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
