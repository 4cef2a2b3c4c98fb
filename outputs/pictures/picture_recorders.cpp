#include "outputs/pictures/picture_recorders.hpp"

#include <webp/encode.h>

#include <cstdint>
#include <filesystem>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

#include "outputs/output_file.hpp"
#include "outputs/pictures/image.hpp"

namespace loam {
namespace {

// A lossless animated WebP that goes to disk frame by frame. libwebp's own animation encoder keeps every
// frame until the end, so this writes the container itself. The file plays whenever it is looked at.
//
// The layout is that of Google's "WebP Container Specification":
//
//   RIFF size WEBP | VP8X canvas | ANIM looping | ANMF place, duration, VP8L pixels | ANMF ...
class Animation {
 public:
  Animation(const std::filesystem::path& path, int width, int height);

  // A frame that equals the last only lengthens it.
  void add(const Image& frame, int milliseconds);
  void close() { file_.close(); }

 private:
  void append(const std::string& chunk);

  OutputFile file_;
  std::uint64_t file_size_ = 0;
  Image shown_;
  std::uint64_t duration_offset_ = 0;  // Where the last frame's duration stands in the file.
  std::uint32_t duration_ = 0;
};

constexpr std::size_t chunk_header_size = 8;
constexpr std::size_t file_header_size = 12;
constexpr std::uint32_t longest_duration = 0xffffff;
constexpr std::uint64_t largest_file = 0xfffffff0;

std::string little_endian(std::uint64_t value, int bytes) {
  std::string text;
  for (int i = 0; i < bytes; ++i) text += static_cast<char>(value >> 8 * i);
  return text;
}

std::string riff_chunk(std::string_view tag, const std::string& content) {
  return std::string(tag) + little_endian(content.size(), 4) + content +
         std::string(content.size() % 2, '\0');
}

std::string size_fields(int width, int height) {
  return little_endian(width - 1, 3) + little_endian(height - 1, 3);
}

// The format can place a frame only at even coordinates.
PixelBox changed_box(const Image& before, const Image& after) {
  if (before.pixels.empty()) return after.box();
  PixelBox box{after.width, after.height, 0, 0};
  after.box().for_each([&](int x, int y) {
    if (before(x, y) == after(x, y)) return;
    box = {std::min(box.left, x & ~1), std::min(box.top, y & ~1), std::max(box.right, x + 1), y + 1};
  });
  return box;
}

// Pixels that stay as they are become transparent, which costs almost nothing.
std::vector<std::uint32_t> changed_pixels(const Image& before, const Image& after, const PixelBox& box) {
  constexpr std::uint32_t opaque = 0xff000000;
  std::vector<std::uint32_t> argb;
  argb.reserve(static_cast<std::size_t>(box.width()) * box.height());
  box.for_each([&](int x, int y) {
    const bool same = !before.pixels.empty() && before(x, y) == after(x, y);
    argb.push_back(same ? 0 : opaque | after(x, y).hex());
  });
  return argb;
}

std::string pixel_chunk(std::vector<std::uint32_t> argb, const PixelBox& box) {
  constexpr int effort = 1;
  WebPConfig config;
  WebPPicture picture;
  WebPMemoryWriter memory;
  WebPMemoryWriterInit(&memory);
  bool fine = WebPConfigInit(&config) != 0 && WebPConfigLosslessPreset(&config, effort) != 0;
  fine = WebPPictureInit(&picture) != 0 && fine;
  picture.use_argb = 1;
  picture.width = picture.argb_stride = box.width();
  picture.height = box.height();
  picture.argb = argb.data();
  picture.writer = WebPMemoryWrite;
  picture.custom_ptr = &memory;
  fine = fine && WebPEncode(&config, &picture) != 0;
  const std::string still(memory.mem, memory.mem + memory.size);
  WebPMemoryWriterClear(&memory);
  WebPPictureFree(&picture);
  if (!fine) throw std::runtime_error("cannot encode a frame of the video");
  return still.substr(file_header_size);
}

Animation::Animation(const std::filesystem::path& path, int width, int height) : file_(path) {
  constexpr int animated_with_alpha = 0x12;
  constexpr int loop_for_ever = 0;
  append(riff_chunk("RIFF", "WEBP") +
         riff_chunk("VP8X", little_endian(animated_with_alpha, 4) + size_fields(width, height)) +
         riff_chunk("ANIM", little_endian(0xff000000, 4) + little_endian(loop_for_ever, 2)));
}

void Animation::add(const Image& frame, int milliseconds) {
  const PixelBox box = changed_box(shown_, frame);
  if (box.empty()) {
    duration_ = std::min(duration_ + milliseconds, longest_duration);
    file_.overwrite(duration_offset_, little_endian(duration_, 3));
    return;
  }
  constexpr char blend_and_keep = 0;
  const std::string place =
      little_endian(box.left / 2, 3) + little_endian(box.top / 2, 3) + size_fields(box.width(), box.height());
  duration_ = milliseconds;
  duration_offset_ = file_size_ + chunk_header_size + place.size();
  append(riff_chunk("ANMF", place + little_endian(duration_, 3) + blend_and_keep +
                                pixel_chunk(changed_pixels(shown_, frame, box), box)));
  shown_ = frame;
}

void Animation::append(const std::string& chunk) {
  file_size_ += chunk.size();
  if (file_size_ > largest_file) throw std::runtime_error("the video has reached 4 GB, the limit of WebP");
  file_.write(chunk);
  file_.overwrite(4, little_endian(file_size_ - chunk_header_size, 4));
}

class ImageRecorder : public Recorder {
 public:
  ImageRecorder(std::filesystem::path path, const Viewport& viewport, PictureStyle style)
      : path_(std::move(path)), viewport_(viewport), style_(std::move(style)) {}

  void finish(const World& world, const Stretch& /*stretch*/) override {
    Camera camera(world.settings(), viewport_, style_);
    const std::string bytes = png_of(published(camera.draw(camera.frame_of(world))));
    OutputFile file(path_);
    file.write(bytes);
    file.close();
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
        style_(std::move(style)),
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
    animation_->close();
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
  return std::make_unique<ImageRecorder>(std::move(path), viewport, std::move(style));
}

std::unique_ptr<Recorder> video_recorder(std::filesystem::path path, const Viewport& viewport,
                                         PictureStyle style, VideoPace pace) {
  return std::make_unique<VideoRecorder>(std::move(path), viewport, std::move(style), pace);
}

}  // namespace loam
