// The only file that knows CLI11. It hands every value over as text, since CLI11's own numbers wrap -1
// and read 010 as 8.

#include "cli/parser.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>

#include "cli/messages.hpp"
#include "core/isa.hpp"
#include "core/text.hpp"
#include "loam/error.hpp"
#include "loam/version.hpp"
#include "studies/machine.hpp"

namespace loam::cli {
namespace {

// Faults in values are gathered, to be reported together.
void declare(CLI::App& app, const Flag& flag, std::string& faults) {
  if (flag.value_name.empty() && flag.name.starts_with("-")) {
    app.add_flag_callback(flag.name, [flag] { flag.take(""); }, flag.help);
    return;
  }
  const auto take = [flag, &faults](const CLI::results_t& texts) {
    for (const std::string& text : texts) {
      try {
        flag.take(text);
      } catch (const InputError& fault) {
        faults += fmt::format("{}: {}\n", flag.name, fault.what());
      }
    }
    return true;
  };
  CLI::Option* option =
      app.add_option(flag.name, take, flag.help)->type_name(flag.value_name)->required(flag.required);
  if (flag.name.starts_with("-")) option->take_all();
}

void declare(CLI::App& app, Command& command, std::string& faults) {
  const Help help = command.help();
  CLI::App* own = app.add_subcommand(std::string(help.name), std::string(help.summary))->group("Commands");
  for (const Flag& flag : command.flags()) declare(*own, flag, faults);
}

// As a footer, newer versions of CLI11 would wrap them.
void print_examples(const Command& command) {
  fmt::print("Examples:\n");
  for (const std::string_view example : command.help().examples) fmt::print("  {}\n", example);
}

Command* command_of(const CLI::App& app, std::span<const std::unique_ptr<Command>> commands) {
  const auto chosen = std::ranges::find_if(
      commands, [&](const auto& command) { return app.got_subcommand(std::string(command->help().name)); });
  return chosen == commands.end() ? nullptr : chosen->get();
}

void warn_of_flags_without_effect(const CLI::App& app, Command& command) {
  for (const Flag& flag : command.flags()) {
    const CLI::results_t& texts = app.get_option(flag.name)->results();
    if (texts.empty()) continue;
    if (!flag.repeatable && std::ranges::count(texts, texts.back()) < std::ssize(texts)) {
      warn(fmt::format("{} is given more than once, and only the last counts: {}", flag.name,
                       excerpt(texts.back())));
    }
    const auto is_given = [&](const std::string& name) { return app.count(name) > 0; };
    if (!flag.serves.empty() && std::ranges::none_of(flag.serves, is_given))
      warn(fmt::format("{} has no effect without {}", flag.name, fmt::join(flag.serves, " or ")));
  }
}

std::string version_text() {
  std::string text = fmt::format("loam {}\ninstruction sets:", version);
  for (const Isa isa : Isa::available()) text += ' ' + isa.name();
  if (const std::string commit = studies::commit(); !commit.empty()) text += "\ncommit: " + commit;
  return text;
}

[[noreturn]] void refuse_extra(const std::string& word, CLI::App& app) {
  std::vector<std::string> known;
  for (const CLI::App* command : app.get_subcommands({})) known.push_back(command->get_name());
  for (const CLI::Option* option : app.get_options()) known.push_back(option->get_name());
  const std::string hint = suggestion(word.substr(0, word.find('=')), known);
  const std::string path = app.get_parent() ? "loam " + app.get_name() : "loam";
  throw InputError(fmt::format("{} does not take {}{}", path, in_quotes(excerpt(word)),
                               hint.empty() ? fmt::format("; see {} --help", path) : hint));
}

}  // namespace

Command* parse(std::span<const std::unique_ptr<Command>> commands, int argc, const char* const* argv) {
  CLI::App app(
      "Loam runs 2D worlds of organisms, falling sand and fields, with the same bits on any machine.",
      "loam");
  app.set_version_flag("--version", version_text());
  app.footer("Start with `loam show` and `loam view biosphere`. Each command has its own --help.");
  app.require_subcommand(0, 1)->allow_extras();
  std::string faults;
  for (const auto& command : commands) declare(app, *command, faults);

  try {
    app.parse(argc, argv);
  } catch (const CLI::CallForHelp& request) {
    app.exit(request);
    if (const Command* command = command_of(app, commands)) print_examples(*command);
    return nullptr;
  } catch (const CLI::Success& request) {
    app.exit(request);
    return nullptr;
  } catch (const CLI::ParseError& error) {
    throw InputError(fmt::format("{}{}; see --help", faults, error.what()));
  }
  if (!app.remaining().empty()) refuse_extra(app.remaining().front(), app);
  if (app.get_subcommands().empty()) throw InputError("a command is needed\n\n" + app.help());
  CLI::App& chosen = *app.get_subcommands().front();
  if (chosen.remaining_size() > 0) refuse_extra(chosen.remaining().front(), chosen);
  if (!faults.empty()) throw InputError(std::string(trimmed(faults)));
  Command* command = command_of(app, commands);
  warn_of_flags_without_effect(chosen, *command);
  return command;
}

}  // namespace loam::cli
