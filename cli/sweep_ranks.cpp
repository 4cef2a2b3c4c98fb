#include "cli/sweep_ranks.hpp"

#include <fmt/format.h>

#include <future>

#include "cli/progress.hpp"
#include "cli/signals.hpp"
#include "core/hash.hpp"

namespace loam::cli {
namespace {

using studies::RunResult;
using studies::TablePiece;

constexpr std::string_view piece_mark = "table ";
constexpr std::string_view piece_is_kept = "kept";
constexpr std::string_view wrong_password = "another sweep";

// Each question opens with this, so that a rank that read another scenario file spoils no row.
std::string password_of(const studies::SweepPlan& plan) {
  return fmt::format("{:016x}", hash_text(plan.identity()));
}

constexpr auto keep_going = [] { return !stop_requested(); };

}  // namespace

void lead_sweep(const studies::SweepPlan& plan, const Options& options, studies::RunQueue& queue,
                const studies::TableParts& parts, Cluster* cluster) {
  Progress progress("runs", queue.done(), queue.wanted());
  const auto exchange = [&](const std::optional<RunResult>& result) {
    if (stop_requested()) queue.close();
    const auto next = queue.exchange(result);
    progress.set(queue.done());
    return next;
  };
  const auto keep = [&](const TablePiece& piece) { parts.keep(piece); };
  const auto answer = [&, password =
                              cluster ? password_of(plan) : ""](std::string_view question) -> std::string {
    if (!question.starts_with(password)) return std::string(wrong_password);
    question.remove_prefix(password.size());
    if (question.starts_with(piece_mark)) {
      keep(TablePiece::from_message(question.substr(piece_mark.size())));
      return std::string(piece_is_kept);
    }
    const auto next = exchange(RunResult::from_line(question));
    return next ? std::to_string(*next) : "";
  };
  std::future<void> server;
  if (cluster) server = std::async(std::launch::async, [&] { cluster->serve(answer); });
  studies::work_on(plan, options, (queue.wanted() - queue.done()) / (cluster ? cluster->ranks() : 1),
                   {exchange, keep, keep_going});
  if (cluster) server.get();
}

void follow_sweep(const studies::SweepPlan& plan, const Options& options, Cluster& cluster) {
  const std::string password = password_of(plan);
  const auto exchange = [&](const std::optional<RunResult>& result) -> std::optional<std::size_t> {
    const std::string answer = cluster.ask(password + (result ? result->to_line() : ""));
    if (answer == wrong_password) throw InputError("this rank read another scenario than rank 0 did");
    return answer.empty() ? std::nullopt : std::optional(std::stoull(answer));
  };
  const auto keep = [&](const TablePiece& piece) {
    if (cluster.ask(fmt::format("{}{}{}", password, piece_mark, piece.to_message())) != piece_is_kept)
      throw std::runtime_error("rank 0 could not keep its tables");
  };
  studies::work_on(plan, options, plan.size() / cluster.ranks(), {exchange, keep, keep_going});
}

}  // namespace loam::cli
