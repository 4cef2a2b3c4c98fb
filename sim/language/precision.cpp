// Cells compute in binary32, but for what is the same in all of them. This decides which is which from the
// text alone, so both twins round in the same places, whatever the compiler later finds out.

#include <fmt/format.h>

#include "core/text.hpp"
#include "sim/language/checker.hpp"
#include "sim/language/neighbors.hpp"

namespace loam::language {
namespace {

class Precision {
 public:
  explicit Precision(const Program& program)
      : neighbor_count_(count_around(program.reach)), varying_locals_(program.locals) {}

  void mark(std::vector<Statement>& statements, bool in_varying_branch) {
    for (Statement& it : statements) {
      bool varies = in_varying_branch;
      for (std::size_t i = 0; i < std::max(it.terms.size(), it.blocks.size()); ++i) {
        if (i < it.terms.size()) varies = mark(it.terms[i], 1) || varies;
        if (i < it.blocks.size()) mark(it.blocks[i], varies);
      }
      if (it.kind == Statement::Kind::set_local) {
        if (varies) varying_locals_[it.index] = true;
      } else if (it.kind != Statement::Kind::branches) {
        for (Term& stored : it.terms) stored.is_single = true;
      }
    }
  }

 private:
  // Returns whether it differs between cells. The compiler writes it out so many times.
  bool mark(Term& it, std::size_t copies) {
    const bool visits = it.kind == Term::Kind::filter || it.kind == Term::Kind::aggregate;
    const bool looks_up = it.kind >= Term::Kind::attribute && it.kind <= Term::Kind::distance &&
                          it.arguments[0].kind != Term::Kind::member &&
                          it.arguments[0].kind != Term::Kind::constant;
    count(it.span, copies * (visits || looks_up || it.type.kind == Type::Kind::group ? neighbor_count_ : 1));

    std::size_t first_varying = it.arguments.size();
    for (std::size_t i = 0; i < it.arguments.size(); ++i) {
      if (mark(it.arguments[i], visits && i == 1 ? neighbor_count_ : copies))
        first_varying = std::min(first_varying, i);
    }
    it.is_single = first_varying < it.arguments.size() || varies_itself(it);
    if (!it.is_single) return false;

    // A fold may start with what is the same in all cells, and rounds only the result of that.
    const std::size_t shared = it.kind == Term::Kind::fold && first_varying > 1 ? first_varying : 0;
    for (Term& argument : std::span(it.arguments).subspan(shared)) argument.is_single = true;
    for (Term::Step& step : std::span(it.steps).subspan(shared > 0 ? shared - 2 : 0)) step.is_single = true;
    return true;
  }

  bool varies_itself(const Term& it) const {
    if (it.kind == Term::Kind::local) return varying_locals_[it.index];
    return it.kind == Term::Kind::variable || it.kind == Term::Kind::draw || it.kind >= Term::Kind::grid_at;
  }

  void count(Span span, std::size_t terms) {
    terms_ += terms;
    if (terms_ <= most_terms_of_cells) return;
    throw Fault(span,
                fmt::format("with its groups written out, this stage has more terms than the limit of {}",
                            with_commas(most_terms_of_cells)));
  }

  std::size_t neighbor_count_;
  std::vector<bool> varying_locals_;
  std::size_t terms_ = 0;
};

}  // namespace

void choose_precision(Program& program) { Precision(program).mark(program.statements, false); }

}  // namespace loam::language
