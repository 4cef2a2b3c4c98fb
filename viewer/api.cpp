#include "viewer/api.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <limits>
#include <thread>
#include <utility>

#include "sim/fields/fields.hpp"
#include "sim/organisms/life.hpp"
#include "sim/particles/terrain.hpp"
#include "sim/settings/memory.hpp"
#include "sim/simulation.hpp"
#include "sim/state/checkpoint.hpp"
#include "viewer/catalogue.hpp"
#include "viewer/description.hpp"

namespace loam::viewer {
namespace {

// The clock, the counts and the controls.
Json status_of(const Player& player) {
  const Run& run = player.run();
  const Simulation& simulation = Simulation::of(run.world);
  Json status{
      {"run", player.run_number()},       {"revision", player.revision()}, {"tick", run.world.tick()},
      {"isPlaying", player.is_playing()}, {"pace", player.pace()},         {"threads", player.threads()},
      {"isShared", simulation.shares()},  {"edits", run.edits.size()},     {"hash", run.hash.reading()}};
  for (const Parameter& it : run.world.settings().params) status["params"].push_back(it.value);
  if (run.failure) status["failure"] = *run.failure;
  if (const auto& terrain = simulation.terrain) {
    const CellGrid& cells = terrain->grid.cells;
    status["chunks"] = {{"awake", terrain->awake_chunks()},
                        {"all", cells.chunk_columns() * cells.chunk_rows()}};
  }
  if (const auto& fields = simulation.fields)
    status["fieldChunks"] = {{"awake", fields->awake_chunks()}, {"all", fields->store.shape.chunk_count()}};
  return status;
}

// The histories and the speed, which a page needs only a few times a second.
Json details_of(const Run& run, std::uint64_t recent_ticks) {
  return {{"populations", run.populations.history().plot(recent_ticks)},
          {"measures", run.measures.history().plot(recent_ticks)},
          {"speed", run.timer.reading(Simulation::of(run.world).graph.times())}};
}

// The material and the fields there. Null where the world has no cell.
Json cell_at(Point place, const World& world) {
  const Settings& settings = world.settings();
  if (!has_cells(settings) || place.x < 0 || place.y < 0 || place.x >= settings.width ||
      place.y >= settings.height)
    return nullptr;
  const auto [x, y] = Habitat::cell_at(place);
  Json cell{{"at", {x, y}}};
  if (settings.terrain) cell["material"] = world.material_at(x, y).name;
  for (const Field& it : settings.fields) cell["fields"][it.name] = world.field_at(it.name, x, y);
  return cell;
}

std::uint64_t count_or_zero(const JsonFields& request, const char* key) {
  return request.has(key) ? request.count(key) : 0;
}

// The JSON of a frame. page/frame.js has the same shapes as types.
Json status_for(const JsonFields& request, Player& player) {
  Run& run = player.run();
  Json status = status_of(player);
  const bool knows_the_run = count_or_zero(request, "run") == player.run_number();
  if (!knows_the_run) status["world"] = description_of(player);
  if (!knows_the_run || !player.is_playing() || (request.has("details") && request.flag("details")))
    status["details"] = details_of(run, count_or_zero(request, "recentTicks"));
  if (request.has("hover")) status["cell"] = cell_at(request.point("hover"), run.world);
  if (knows_the_run && !run.failure && request.has("follow"))
    status["followed"] = run.tracker.report(request.count("follow"), run.world);
  return status;
}

Window window_of(const JsonFields& request) {
  constexpr double tiniest = 1e-40;
  const auto length = [&](const char* key) { return request.number(key, tiniest, JsonFields::farthest); };
  const Point corner = request.point("corner");
  return {.region = {corner.x, corner.y, length("width"), length("height")},
          .pixel = length("pixel"),
          .color_by = request.has("colorBy") ? request.text("colorBy") : "",
          .shows_awake = request.has("showsAwake") && request.flag("showsAwake"),
          .field = request.has("field") ? std::optional(request.text("field")) : std::nullopt,
          .is_field_alone = request.has("isFieldAlone") && request.flag("isFieldAlone")};
}

// A page names a file by the hash that it was told, and another page may have played on since.
void require_hash(const JsonFields& request, Run& run) {
  if (request.has("hash") && (run.failure || request.text("hash") != run.hash.take(run.world).hash))
    throw InputError("the world has changed meanwhile; try again");
}

}  // namespace

void Api::work(FunctionRef<bool()> is_to_stop) {
  constexpr double longest_wait = 0.05;  // A signal sends no mail.
  try {
    while (!is_to_stop()) {
      mailbox_.serve(std::min(player_.next_tick_at().value_or(Time::max()), after(longest_wait)));
      player_.advance([&] { return mailbox_.has_mail(); });
    }
  } catch (...) {
    mailbox_.close();
    throw;
  }
  mailbox_.close();
}

const std::map<std::string_view, Api::Handler>& Api::handlers() {
  static const std::map<std::string_view, Handler> all{
      {"frame", &Api::frame},         {"control", &Api::control},       {"step", &Api::step},
      {"open", &Api::open},           {"preview", &Api::preview},       {"edit", &Api::edit},
      {"nearest", &Api::nearest},     {"checkpoint", &Api::checkpoint}, {"edits", &Api::edits},
      {"milestone", &Api::milestone}, {"downloaded", &Api::downloaded}, {"parameter", &Api::parameter}};
  return all;
}

bool Api::knows(std::string_view request) { return handlers().contains(request); }

std::string Api::answer(std::string_view request, std::string_view body) {
  return (this->*handlers().at(request))(JsonFields(parse_json(body)));
}

auto Api::in_run(const JsonFields& request, auto work) {
  return mailbox_.call([&] {
    if (request.count("run") != player_.run_number())
      throw InputError("another world has been opened meanwhile");
    return work(player_.run());
  });
}

// A world that wants all the time it can get gives only a share of it to frames, for all pages together.
void Api::rest_after(double seconds_taken) {
  constexpr double share_of_frames = 0.08;
  constexpr double longest_rest = 2;  // Or a page would think that it had gone.
  const Time last = std::max(next_frame_at_.load(), after(-seconds_taken));
  next_frame_at_ = player_.is_behind()
                       ? std::min(after(seconds_taken / share_of_frames, last), after(longest_rest))
                       : Time();
}

// A new one, unless that frame was some page's last.
FrameWriter Api::writer_after(std::uint64_t frame) {
  const std::scoped_lock lock(writers_mutex_);
  auto found = writers_.extract(frame);
  return found ? std::move(found.mapped()) : FrameWriter();
}

void Api::keep(std::uint64_t frame, FrameWriter writer) {
  constexpr std::size_t most_pages = 8;
  const std::scoped_lock lock(writers_mutex_);
  writers_.emplace(frame, std::move(writer));
  if (writers_.size() > most_pages) writers_.erase(writers_.begin());
}

// The answer is empty if the page has seen this revision.
std::string Api::frame(const JsonFields& request) {
  const Window window = window_of(request);
  const std::uint64_t last_frame = count_or_zero(request, "frame");
  std::this_thread::sleep_until(next_frame_at_.load());
  Json status;
  std::optional<Scene> scene;
  mailbox_.call([&] {
    player_.refresh();
    if (count_or_zero(request, "revision") == player_.revision()) return;
    const Time start = now();
    status = status_for(request, player_);
    scene.emplace(player_.run().world, window);
    rest_after(seconds_since(start));
  });
  if (!scene) return "";
  const std::uint64_t number = ++frames_;
  FrameWriter writer = writer_after(last_frame);
  if (status.contains("world")) writer = {};
  status["frame"] = number;
  std::string bytes = writer.write(std::move(*scene), std::move(status));
  keep(number, std::move(writer));
  return bytes;
}

// The answer tells what then holds, since the next frame may be long in coming, or older.
std::string Api::control(const JsonFields& request) {
  constexpr std::uint64_t fastest_pace = 1'000'000;
  request.allow_only({"isPlaying", "pace", "threads"});
  return text_of(mailbox_.call([&] {
    const bool is_playing = request.has("isPlaying") ? request.flag("isPlaying") : player_.is_playing();
    const auto pace =
        request.has("pace") ? static_cast<double>(request.count("pace", 0, fastest_pace)) : player_.pace();
    if (request.has("threads"))
      player_.set_threads(static_cast<unsigned>(request.count("threads", 1, player_.most_threads())));
    if (pace != player_.pace()) player_.set_pace(pace);
    player_.set_playing(is_playing);
    next_frame_at_ = Time();
    return status_of(player_);
  }));
}

std::string Api::step(const JsonFields& /*request*/) {
  mailbox_.call([&] { player_.step(); });
  return "";
}

// If that would lose more edits than the request discards, it opens nothing, and answers how many.
std::string Api::open(const JsonFields& request) {
  request.allow_only({"builtIn", "seed", "discards"});
  const std::string built_in = request.text("builtIn");
  std::optional<std::uint32_t> seed;
  if (request.has("seed"))
    seed = static_cast<std::uint32_t>(request.count("seed", 0, std::numeric_limits<std::uint32_t>::max()));
  return mailbox_.call([&] {
    const std::size_t unsaved = player_.run().unsaved_edits();
    if (unsaved > count_or_zero(request, "discards")) return std::to_string(unsaved);
    player_.open(built_in, seed);
    return std::string();
  });
}

// NOLINTNEXTLINE(readability-convert-member-functions-to-static): it is a Handler.
std::string Api::preview(const JsonFields& request) { return preview_of(request.text("builtIn")); }

// A faulty edit refuses them all. One that finds no room is passed over, and the answer says why.
std::string Api::edit(const JsonFields& request) {
  std::vector<Edit> all;
  in_run(request, [&](const Run& run) {
    request.for_each_object(
        "edits", [&](const JsonFields& it) { all.push_back(read_edit(it, run.world.settings())); });
  });
  // The world may go on, or stop, between edits that are slow.
  constexpr double longest_turn = 0.1;
  std::string remark;
  for (auto next = all.begin(); next != all.end();) {
    in_run(request, [&](const Run& /*run*/) {
      for (const Time end = after(longest_turn); next != all.end() && now() < end; ++next) {
        if (std::string why_not = player_.edit(*next); !why_not.empty()) remark = std::move(why_not);
      }
    });
  }
  return remark;
}

// It answers as `control` does.
std::string Api::parameter(const JsonFields& request) {
  return text_of(in_run(request, [&](const Run& run) {
    const std::string why_not = player_.edit(read_edit(request.object("edit"), run.world.settings()));
    if (!why_not.empty()) throw InputError(why_not);
    return status_of(player_);
  }));
}

std::string Api::nearest(const JsonFields& request) {
  const Point place = request.point("at");
  const double radius = request.number("radius", 0, JsonFields::farthest);
  const auto id = in_run(request, [&](const Run& run) {
    run.require_whole();
    return OrganismTracker::nearest(run.world, place, radius);
  });
  return id ? std::to_string(*id) : "";
}

// It pauses, and tells where.
std::string Api::milestone(const JsonFields& request) {
  return text_of(in_run(request, [&](const Run& run) {
    const std::optional<Milestone> it = player_.pause_with_hash();
    if (!it) return Json{{"tick", run.last_whole_tick()}, {"edits", run.edits.size()}};
    return Json{{"tick", it->tick}, {"hash", it->hash}, {"edits", run.edits.size()}};
  }));
}

std::string Api::checkpoint(const JsonFields& request) {
  return checkpoint::packed(in_run(request, [&](Run& run) {
    run.require_whole();
    require_hash(request, run);
    require_memory_for_a_copy(run.world.settings());
    run.edits.seal();
    return Simulation::of(run.world).saved();
  }));
}

// It pauses, so that the page shows the hash in which they end.
std::string Api::edits(const JsonFields& request) {
  return in_run(request, [&](Run& run) {
    require_hash(request, run);
    run.has_given_out_edits = true;
    run.edits.seal();
    return run.edits.file_text(player_.pause_with_hash());
  });
}

// Only the page knows that their file has arrived.
std::string Api::downloaded(const JsonFields& request) {
  in_run(request, [&](Run& run) {
    run.downloaded_edits =
        std::max<std::size_t>(run.downloaded_edits, request.count("edits", 0, run.edits.size()));
  });
  return "";
}

}  // namespace loam::viewer
