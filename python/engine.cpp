// loam._engine: the public C++ interface, call for call. loam/_world.py gives it its manners.

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/unique_ptr.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <chrono>
#include <cstring>
#include <system_error>

#include "loam/picture.hpp"
#include "loam/result.hpp"
#include "loam/scenario.hpp"
#include "loam/version.hpp"
#include "python/access.hpp"
#include "python/columns.hpp"

namespace loam::python {
namespace {

namespace nb = nanobind;
using Clock = std::chrono::steady_clock;
using Changes = std::vector<std::string>;

template <class Number, std::size_t Dimensions = 1>
using Array = nb::ndarray<const Number, nb::ndim<Dimensions>, nb::c_contig, nb::device::cpu>;

using AnyColumn = nb::ndarray<const double, nb::ndim<1>, nb::device::cpu>;  // With any stride.

// A file's name need not be UTF-8.
nb::object text_of(std::string_view bytes) {
  return nb::bytes(bytes.data(), bytes.size()).attr("decode")("utf-8", "replace");
}

auto unlocked(auto work) {
  std::optional<decltype(work())> result;
  without_gil([&] { result.emplace(work()); });
  return std::move(*result);
}

struct Engine {
  explicit Engine(World made) : world(std::move(made)), stretch{world.tick()} {}

  // Calls step() while it returns true, and books the time.
  void timed(auto step) {
    without_gil([&] {
      const Clock::time_point start = Clock::now();
      double seconds = 0;
      for (bool goes_on = true; goes_on;) {
        goes_on = step(seconds);
        seconds = std::chrono::duration<double>(Clock::now() - start).count();
      }
      stretch.seconds += seconds;
    });
  }

  World world;
  Stretch stretch;
  Door door;
  std::vector<std::vector<double>> lists;  // Of the last orders, for their memory.
};

std::unique_ptr<Engine> engine_for(auto make_world) {
  Door none;
  const Door::Visit checks_the_stack(none);
  return std::make_unique<Engine>(unlocked(make_world));
}

// A method that has the world to itself.
template <class Result, class... Arguments>
auto visiting(Result (*method)(Engine&, Arguments...)) {
  return [method](Engine& it, Arguments... arguments) {
    const Door::Visit visit(it.door);
    return method(it, std::forward<Arguments>(arguments)...);
  };
}

// Python hears signals and tells its progress between slices of ticks.
void run(Engine& it, std::uint64_t ticks, const nb::callable& on_progress) {
  constexpr double slice_seconds = 0.05;
  Door::Visit visit(it.door);
  for (std::uint64_t done = 0; done < ticks;) {
    it.timed([&](double seconds) {
      if (seconds > slice_seconds) return false;
      it.world.step();
      return ++done < ticks;
    });
    visit.pause_for([&] {
      if (PyErr_CheckSignals() != 0 || !call_back(on_progress.ptr(), done, ticks)) throw nb::python_error();
    });
  }
}

void step(Engine& it) {
  it.timed([&](double /*seconds*/) { return it.world.step(), false; });
}

// No other thread works meanwhile, so the two usual strides have loops of their own.
void copy_into(std::vector<double>& list, const AnyColumn& column) {
  const auto numbers = column.view();
  list.resize(numbers.shape(0));
  if (list.empty()) return;
  if (numbers.stride(0) == 0) {
    std::ranges::fill(list, numbers(0));
  } else if (numbers.stride(0) == 1) {
    std::copy_n(numbers.data(), list.size(), list.data());
  } else {
    for (std::size_t row = 0; double& number : list) number = numbers(row++);
  }
}

// They are copied, since another thread could spoil an array after it has been checked.
void step_with(Engine& it, const std::vector<std::tuple<std::string, AnyColumn, AnyColumn>>& lists) {
  it.lists.resize(2 * lists.size());
  auto room = it.lists.begin();
  const auto copied = [&](const AnyColumn& column) -> std::span<const double> {
    copy_into(*room, column);
    return *room++;
  };
  std::vector<Orders> orders;
  orders.reserve(lists.size());
  for (const auto& [species, turn, thrust] : lists) orders.push_back({species, copied(turn), copied(thrust)});
  it.timed([&](double /*seconds*/) { return it.world.step_with(orders), false; });
}

// The rows of `numbers` are x, y, heading, energy and the four traits.
EntityId add_organisms(Engine& it, const std::string& species, const Array<double, 2>& numbers,
                       const Array<double, 2>& genes) {
  if (numbers.shape(0) != 8 || genes.shape(0) != numbers.shape(1))
    throw std::invalid_argument("the shapes do not agree");
  std::vector<Newcomer> all;
  for (std::size_t i = 0; i < numbers.shape(1); ++i) {
    const double* const own_genes = genes.data() + i * genes.shape(1);
    all.push_back({species,
                   {numbers(0, i), numbers(1, i)},
                   numbers(2, i),
                   numbers(3, i),
                   Traits{numbers(4, i), numbers(5, i), numbers(6, i), numbers(7, i)},
                   {own_genes, own_genes + genes.shape(1)}});
  }
  return it.world.add_organisms(all);
}

std::array<double, 5> founder_of(Engine& it, const std::string& species) {
  const std::size_t index = it.world.index_of(species);
  const LifeSettings& life = *it.world.settings().life;
  const OrganismSettings& own = life.species.empty() ? life.organisms : life.species[index].organisms;
  return {own.initial_energy, own.max_speed, own.sensor_radius, own.max_turn_rate, own.wander_jitter};
}

EntityId add_food(Engine& it, const Array<double, 2>& places) {
  if (places.shape(0) != 2) throw std::invalid_argument("the shapes do not agree");
  std::vector<Point> all(places.shape(1));
  for (std::size_t i = 0; i < places.shape(1); ++i) all[i] = {places(0, i), places(1, i)};
  return it.world.add_resources(all);
}

nb::dict observe(Engine& it, const std::string& species, std::optional<std::array<bool, 4>> wanted) {
  const auto [meal, threat, kin, whiskers] = wanted.value_or(std::array<bool, 4>{});
  return observed_columns(it.world, species,
                          wanted ? Senses{meal, threat, kin, whiskers} : it.world.senses_of(species));
}

nb::dict measures(Engine& it) {
  nb::dict named;
  for (std::size_t i = 0; const std::optional<double>& value : unlocked([&] { return it.world.measures(); }))
    named[it.world.settings().measures[i++].name.c_str()] = value;
  return named;
}

template <class Item>
std::vector<std::string> names_of(const std::vector<Item>& items) {
  std::vector<std::string> names;
  std::ranges::transform(items, std::back_inserter(names), &Item::name);
  return names;
}

nb::tuple image(Engine& it, std::optional<std::array<int, 2>> pixels,
                std::optional<std::array<double, 4>> region, const std::string& color_by,
                std::optional<std::array<double, 2>> color_range, bool show_awake,
                const std::string& show_field, std::optional<std::array<double, 2>> field_range,
                bool field_alone) {
  PictureOptions options{pixels,     std::nullopt, color_by,    color_range,
                         show_awake, show_field,   field_range, field_alone};
  if (region) options.region = Region{(*region)[0], (*region)[1], (*region)[2], (*region)[3]};
  const Picture picture = unlocked([&] { return draw(it.world, options); });
  return nb::make_tuple(byte_array(picture.rgb), picture.width, picture.height);
}

// The array takes the engine's copy over, since a field may fill much of the memory.
nb::object field(Engine& it, const std::string& name) {
  using Values = std::vector<float>;
  auto values = std::make_unique<Values>(unlocked([&] { return it.world.field(name); }));
  const nb::capsule owner(values.get(), [](void* own) noexcept { delete static_cast<Values*>(own); });
  Values& owned = *values.release();
  return nb::ndarray<nb::numpy, float>(owned.data(), {owned.size()}, owner).cast();
}

nb::bytes bytes_from(auto make) {
  const std::string bytes = unlocked(make);
  return nb::bytes(bytes.data(), bytes.size());
}

void bind_errors(nb::module_& module) {
  const auto define = [&](const std::string& name, PyObject* base, const char* doc) {
    PyObject* const type = PyErr_NewExceptionWithDoc(("loam." + name).c_str(), doc, base, nullptr);
    module.attr(name.c_str()) = nb::handle(type);
    return type;
  };
  static PyObject* const input =
      define("InputError", PyExc_ValueError,
             "A scenario, file or argument that cannot be used. It has changed nothing.");
  static PyObject* const simulation = define("SimulationError", PyExc_RuntimeError, "A run that failed.");
  static PyObject* const busy = define("BusyError", PyExc_RuntimeError, "Another thread is using the world.");
  nb::register_exception_translator([](const std::exception_ptr& thrown, void* /*payload*/) {
    try {
      std::rethrow_exception(thrown);
    } catch (const InputError& error) {
      PyErr_SetObject(input, text_of(error.what()).ptr());
    } catch (const SimulationError& error) {
      PyErr_SetObject(simulation, text_of(error.what()).ptr());
    } catch (const BusyError& error) {
      PyErr_SetString(busy, error.what());
    } catch (const std::system_error& error) {
      PyErr_SetObject(PyExc_OSError, nb::make_tuple(error.code().value(), text_of(error.what())).ptr());
    }
  });
}

void bind_scenario(nb::module_& module) {
  nb::class_<Scenario>(module, "Scenario")
      .def_static("load",
                  [](const std::filesystem::path& name, const Changes& changes) {
                    return unlocked([&] { return load_with_warnings(name, changes, IdleChange::refuse); });
                  })
      .def_static(
          "parse",
          [](const std::string& text, const Changes& changes) {
            return unlocked([&] { return parse_with_warnings(text, changes, "", IdleChange::refuse); });
          })
      .def("warnings", [](const Scenario& it) {
        nb::list texts;
        for (const std::string& warning : it.warnings) texts.append(text_of(warning));
        return texts;
      });
}

void bind_beginnings(nb::class_<Engine>& type) {
  type.def_static("create",
                  [](const Scenario& it, std::uint64_t size, unsigned threads) {
                    return engine_for([&] { return World(tiled(it.settings, size), {threads}); });
                  })
      .def_static("load",
                  [](const std::filesystem::path& path, unsigned threads) {
                    return engine_for([&] { return World::load(path, {threads}); });
                  })
      .def_static("from_bytes",
                  [](const nb::bytes& bytes, unsigned threads) {
                    const std::string_view file(bytes.c_str(), bytes.size());
                    return engine_for([&] { return World::from_bytes(file, {threads}); });
                  })
      .def("fork", visiting(+[](Engine& it, const Changes& changes, unsigned threads) {
             return engine_for([&] { return it.world.fork(changes, {threads}); });
           }))
      .def("notice", visiting(+[](Engine& it) { return it.world.notice(); }))
      .def("save", visiting(+[](Engine& it, const std::filesystem::path& path) {
             without_gil([&] { it.world.save(path); });
           }))
      .def("to_bytes", visiting(+[](Engine& it) { return bytes_from([&] { return it.world.to_bytes(); }); }));
}

void bind_changes(nb::class_<Engine>& type) {
  type.def("run", run)
      .def("step", visiting(step))
      .def("step_with", visiting(step_with))
      .def("paint", visiting(+[](Engine& it, const std::string& material, int x, int y, int width, int height,
                                 double fraction, const std::string& only) {
             it.world.paint({material, x, y, width, height, fraction, only});
           }))
      .def("add_organisms", visiting(add_organisms))
      .def("add_food", visiting(add_food))
      .def("remove", visiting(+[](Engine& it, const Array<EntityId>& ids) {
             it.world.remove_organisms({ids.data(), ids.size()});
           }))
      .def("set_energy",
           visiting(+[](Engine& it, EntityId id, double energy) { it.world.set_energy(id, energy); }))
      .def("set_state", visiting(+[](Engine& it, const std::string& species, const std::string& name,
                                     const AnyColumn& column) {
             std::vector<double> values;
             copy_into(values, column);
             it.world.set_state(species, name, values);
           }))
      .def("set_parameter", visiting(+[](Engine& it, const std::string& name, double value) {
             it.world.set_parameter(name, value);
           }));
}

// The arrays that these take are the package's own copies, which no other thread can spoil.
void bind_grids(nb::class_<Engine>& type) {
  type.def("cells", visiting(+[](Engine& it) { return byte_array(it.world.cells()); }))
      .def("set_cells", visiting(+[](Engine& it, const Array<std::uint8_t, 2>& cells) {
             without_gil([&] { it.world.set_cells({cells.data(), cells.size()}); });
           }))
      .def("field", visiting(field))
      .def("field_at", visiting(+[](Engine& it, const std::string& name, int x, int y) {
             return it.world.field_at(name, x, y);
           }))
      .def("set_field", visiting(+[](Engine& it, const std::string& name, const Array<float, 2>& values) {
             without_gil([&] { it.world.set_field(name, {values.data(), values.size()}); });
           }))
      .def("paint_field", visiting(+[](Engine& it, const std::string& name, int x, int y, int width,
                                       int height, double value) {
             without_gil([&] { it.world.paint_field({name, x, y, width, height, value}); });
           }));
}

// Of the settings only `params` change, and only under the GIL, so any thread may read them.
void bind_settings(nb::class_<Engine>& type) {
  type.def("scenario", [](Engine& it) { return scenario_text(it.world.settings()); })
      .def("outline",
           [](Engine& it) {
             const Settings& settings = it.world.settings();
             return std::tuple(settings.seed, settings.ticks, settings.width, settings.height);
           })
      .def("species",
           [](Engine& it) {
             const auto& life = it.world.settings().life;
             return names_of(life ? life->species : std::vector<Species>{});
           })
      .def("state_names",
           [](Engine& it) {
             std::vector<std::vector<std::string>> names;
             if (const auto& life = it.world.settings().life) {
               for (const Species& species : life->species) names.push_back(names_of(species.state));
             }
             return names;
           })
      .def("params",
           [](Engine& it) {
             nb::dict values;
             for (const auto& [name, value] : it.world.settings().params) values[name.c_str()] = value;
             return values;
           })
      .def("field_names", [](Engine& it) { return names_of(it.world.settings().fields); })
      .def("materials", [](Engine& it) {
        const auto& terrain = it.world.settings().terrain;
        return names_of(terrain ? terrain->matter.materials : std::vector<Material>{});
      });
}

void bind_questions(nb::class_<Engine>& type) {
  type.def("tick", visiting(+[](Engine& it) { return it.world.tick(); }))
      .def("hash", visiting(+[](Engine& it) { return unlocked([&] { return it.world.state_hash(); }); }))
      .def("summary",
           visiting(+[](Engine& it) { return unlocked([&] { return run_json(it.world, it.stretch); }); }))
      .def("population",
           visiting(+[](Engine& it) { return it.world.life().value_or(LifeSummary{}).population; }))
      .def("population_of",
           visiting(+[](Engine& it, const std::string& species) { return population_of(it.world, species); }))
      .def("index_of",
           visiting(+[](Engine& it, const std::string& species) { return it.world.index_of(species); }))
      .def("founder_of", visiting(founder_of))
      .def("organisms", visiting(+[](Engine& it) { return organism_columns(it.world); }))
      .def("state_of", visiting(+[](Engine& it, const std::string& species) {
             return state_columns_of(it.world, species);
           }))
      .def("measures", visiting(measures))
      .def("food", visiting(+[](Engine& it) { return food_columns(it.world); }))
      .def("genes_of", visiting(+[](Engine& it, EntityId id) { return it.world.genes_of(id); }))
      .def("observe", visiting(observe), nb::arg(), nb::arg().none())
      .def("image", visiting(image), nb::arg().none(), nb::arg().none(), nb::arg(), nb::arg().none(),
           nb::arg(), nb::arg(), nb::arg().none(), nb::arg())
      .def("png", visiting(+[](Engine& it) { return bytes_from([&] { return png_of(draw(it.world)); }); }));
}

}  // namespace
}  // namespace loam::python

NB_MODULE(_engine, module) {  // NOLINT(performance-unnecessary-value-param): the macro's own.
  using namespace loam::python;
  nanobind::set_leak_warnings(false);  // A daemon thread may keep its world.
  wait_for_work_at_exit();
  module.attr("version") = std::string(loam::version);
  module.attr("max_field_value") = loam::max_field_value;
  bind_errors(module);
  bind_scenario(module);
  nanobind::class_<Engine> engine(module, "Engine");
  bind_beginnings(engine);
  bind_changes(engine);
  bind_grids(engine);
  bind_settings(engine);
  bind_questions(engine);
}
