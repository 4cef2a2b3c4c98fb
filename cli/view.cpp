#include <fmt/format.h>

#include <fcntl.h>
#include <spawn.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>

#include "cli/command.hpp"
#include "cli/messages.hpp"
#include "cli/output_flags.hpp"
#include "cli/signals.hpp"
#include "cli/world_flags.hpp"
#include "core/files.hpp"
#include "core/text.hpp"
#include "sim/settings/memory.hpp"
#include "viewer/server.hpp"

namespace loam::cli {
namespace {

// A new file in the folder for temporary ones, which only this user can read. Without one, errno says why.
std::optional<std::filesystem::path> private_file(std::string_view ending, std::string_view text) {
  std::error_code no_folder;
  std::string path = std::filesystem::temp_directory_path(no_folder) / fmt::format("loam-XXXXXX{}", ending);
  const int file = mkstemps(path.data(), static_cast<int>(ending.size()));
  if (file < 0) return std::nullopt;
  const bool is_written = write_all_at(file, 0, text);
  if (close(file) == 0 && is_written) return path;
  unlink(path.c_str());
  return std::nullopt;
}

// Opens an address in the user's browser. Every user of the machine can read a command line, so the browser
// is given a private file that leads there. The file lasts as long as this does.
class Browser {
 public:
  Browser() = default;
  Browser(const Browser&) = delete;
  Browser& operator=(const Browser&) = delete;
  ~Browser();

  // Returns false if no browser could be started.
  bool open(const std::string& address);

 private:
  std::optional<std::filesystem::path> signpost_;
};

// Apart from the terminal, so that it prints nothing there and outlives Ctrl-C.
bool start_apart(std::string program, std::string argument) {
  posix_spawn_file_actions_t streams;
  posix_spawn_file_actions_init(&streams);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    posix_spawn_file_actions_addopen(&streams, stream, "/dev/null", O_RDWR, 0);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
  const std::array<char*, 3> words{program.data(), argument.data(), nullptr};
  pid_t child = 0;
  const int error = posix_spawnp(&child, program.c_str(), &streams, &attributes, words.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&streams);
  return error == 0;
}

bool Browser::open(const std::string& address) {
  signpost_ = private_file(
      ".html", fmt::format(R"(<!doctype html><meta http-equiv="refresh" content="0; url={}">)", address));
  return signpost_ && start_apart("xdg-open", *signpost_);
}

Browser::~Browser() {
  std::error_code gone;
  if (signpost_) remove(*signpost_, gone);
}

// Ctrl-C cannot ask whether to discard them. Most are only play, so they stay out of the user's folder.
void keep_unsaved_edits(const viewer::Run& run) {
  if (run.unsaved_edits() == 0) return;
  const auto end = run.failure ? std::nullopt : std::optional(viewer::Milestone::of(run.world));
  const auto file = private_file(".json", run.edits.file_text(end));
  if (!file) throw std::system_error(errno, std::generic_category(), "cannot save the edits");
  tell(fmt::format("the edits were not all downloaded; replay them with: loam run {} --edits {}{}", run.words,
                   shell_word(*file), end ? "" : fmt::format(" --ticks {}", run.last_whole_tick())));
}

class View : public Command {
 public:
  Help help() const override {
    return {"view",
            "Watch a world and poke it, in a browser",
            {"loam view biosphere", "loam view mine.toml --paused --checkpoint mine.loam",
             "loam view terrarium --no-open --port 8000    # and at home: ssh -L 8000:127.0.0.1:8000 HOST"}};
  }

  Flags flags() override {
    constexpr std::uint64_t highest_port = 65535;
    Flags chosen = world_.flags();
    std::ranges::find(chosen, "--ticks", &Flag::name)->help = "Pause when the clock reads N";
    return joined({
        chosen,
        {threads_flag(threads_),
         count_flag("--port", port_, "Listen on this port; the default is any free one", 0, highest_port),
         switch_flag("--no-open", opens_browser_, "Only print the address", false),
         switch_flag("--paused", is_paused_, "Wait for Play"),
         output_flag("--checkpoint", ".loam", checkpoint_, "Save the world when Ctrl-C stops the viewer")},
    });
  }

  int run() override {
    viewer::Source source = checked_source();
    const std::uint64_t last_tick = source.origin.settings.ticks;
    viewer::Server server(port_);
    viewer::Player player(std::move(source), threads_,
                          world_.sets_ticks() ? std::optional(last_tick) : std::nullopt);
    const bool is_at_its_pause = world_.sets_ticks() && player.run().world.tick() == last_tick;
    player.set_playing(!is_paused_ && !is_at_its_pause);

    catch_stop_signals();
    fmt::print("{}\n", server.address());
    std::fflush(stdout);
    Browser browser;
    if (opens_browser_ && !browser.open(server.address())) tell("found no browser to open; use that address");
    tell(fmt::format("from another machine, first: ssh -L {0}:127.0.0.1:{0} HOST", server.port()));
    tell(checkpoint_.empty() ? "Ctrl-C stops the viewer" : "Ctrl-C saves the world and stops the viewer");

    viewer::Api api(player);
    server.serve(api, [&] {
      api.work([] { return stop_requested(); });
      leave(player);  // Before the server waits for its connections, during which a second Ctrl-C may come.
    });
    return stopped_status();
  }

 private:
  viewer::Source checked_source() const {
    Origin origin = world_.origin_to_run();
    if (origin.state && origin.state->controller) {
      throw InputError(fmt::format("this checkpoint needs the controller \"{}\", which only its program has",
                                   excerpt(*origin.state->controller)));
    }
    warn_of_edits_left(origin);
    if (!checkpoint_.empty()) require_memory_for_a_copy(origin.settings);
    world_.check_outputs(std::array{Destination{"--checkpoint", checkpoint_, true}});
    if (!checkpoint_.empty() && exists(checkpoint_) && !saves_over_its_start())
      warn(fmt::format("Ctrl-C will replace {0}; to go on from that instead: loam view {0} --checkpoint {0}",
                       shell_word(checkpoint_)));
    return {std::filesystem::path(world_.name).filename(), words_to_replay(), std::move(origin)};
  }

  // The edits name their seed and their last tick. The seed of a fork is also a step on its way.
  std::string words_to_replay() const {
    WorldFlags words = world_;
    words.ticks.reset();
    if (!words.forks) words.seed.reset();
    std::erase_if(words.sets, [&](const std::string& change) {
      const std::string key = split(change, '=').front();
      return key == "ticks" || (key == "seed" && !words.forks);
    });
    return words.words();
  }

  bool saves_over_its_start() const {
    std::error_code absent;
    return equivalent(checkpoint_, world_.name, absent);
  }

  // The checkpoint that was opened is replaced only by its own continuation, and not if edits replay from it.
  void leave(const viewer::Player& player) const {
    if (const auto& failure = player.run().failure) {
      tell(fmt::format("the world has failed{}: {}", checkpoint_.empty() ? "" : ", and so is not saved",
                       *failure));
      keep_unsaved_edits(player.run());
      return;
    }
    const World& world = player.run().world;
    tell(fmt::format("stopped at tick {}, with the hash {}", with_commas(world.tick()), world.state_hash()));
    if (checkpoint_.empty()) {
      keep_unsaved_edits(player.run());
      return;
    }
    const bool is_another_world = player.run_number() > 1;
    const bool keeps_start = saves_over_its_start() && (is_another_world || player.run().has_given_out_edits);
    if (keeps_start) {
      tell(fmt::format("{} stays as it is, since {}", checkpoint_.string(),
                       is_another_world ? "this is another world" : "the downloaded edits replay from it"));
    }
    const std::filesystem::path path =
        keeps_start ? free_path(checkpoint_.parent_path() / checkpoint_.stem(), ".loam") : checkpoint_;
    world.save(path);
    tell(fmt::format("saved; go on with: loam view {}", shell_word(path)));
  }

  WorldFlags world_;
  unsigned threads_ = 0;
  int port_ = 0;
  bool opens_browser_ = true;
  bool is_paused_ = false;
  std::filesystem::path checkpoint_;
};

}  // namespace

std::unique_ptr<Command> view_command() { return std::make_unique<View>(); }

}  // namespace loam::cli
