#include "studies/soak/cell_cost.hpp"

#include "sim/language/neighbors.hpp"
#include "sim/settings/check_fields.hpp"
#include "sim/settings/rulebook.hpp"

namespace loam::studies {
namespace {

using language::Op;
using language::Term;

constexpr double operations_of_a_pass = 5;  // Of a diffusion, or of loading and storing for rules.

double operations_in(const Term::Step& step) {
  if (!step.is_single) return 1;
  if (step.op == Op::floor_divide || step.op == Op::modulo) return 150;
  const bool is_elementary = step.op == Op::power || step.op == Op::gauss ||
                             (step.op >= Op::exponential && step.op <= Op::hypotenuse);
  return is_elementary ? 50 : 1;
}

// One that has been given a name counts as the largest.
double members_of(const Term& group, int reach) {
  if (group.kind == Term::Kind::filter) return members_of(group.arguments.front(), reach);
  return group.kind == Term::Kind::around ? group.index : language::count_around(reach);
}

double operations_in(const Term& term, int reach) {
  const bool visits_members = term.kind == Term::Kind::aggregate || term.kind == Term::Kind::filter;
  const double members = visits_members ? members_of(term.arguments.front(), reach) : 0;
  double sum = members + (term.kind == Term::Kind::draw ? 5 : 0);
  for (const Term::Step& it : term.steps) sum += operations_in(it);
  for (const Term& it : term.arguments)
    sum += (visits_members && &it != &term.arguments.front() ? members : 1) * operations_in(it, reach);
  return sum;
}

// Every branch is computed.
double operations_in(const std::vector<language::Statement>& statements, int reach) {
  double sum = 0;
  for (const language::Statement& statement : statements) {
    for (const Term& it : statement.terms) sum += operations_in(it, reach);
    for (const auto& it : statement.blocks) sum += 1 + operations_in(it, reach);
  }
  return sum;
}

}  // namespace

double operations_of_a_cell_update(const Settings& settings) {
  const Rulebook rulebook(settings);
  double operations = 0;
  auto passes = static_cast<double>(rulebook.cell_stages.size());
  for (const language::Program& it : rulebook.cell_stages)
    operations += operations_of_a_pass + operations_in(it.statements, it.reach);
  bool diffuses = false;
  for (const Field& it : settings.fields) {
    if (it.diffusion == 0 && it.decay == 0) continue;
    operations += operations_of_a_pass * substeps_of(it, settings.timestep);
    passes += substeps_of(it, settings.timestep) - 1;
    diffuses = true;
  }
  // The last substeps share one pass, which is that of the first stage if it reads no other cell.
  const auto& stages = rulebook.cell_stages;
  if (diffuses && (stages.empty() || stages.front().reach > 0 || stages.front().reads_far)) ++passes;
  return passes == 0 ? 0 : operations / passes;
}

}  // namespace loam::studies
