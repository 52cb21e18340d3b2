#include "adapters/export/sbml.hpp"

#include <fmt/format.h>

#include <set>

#include "adapters/export/one_line.hpp"
#include "adapters/tables/text.hpp"
#include "adapters/tables/times.hpp"

namespace kinetrace {
namespace {

/// A formula in MathML.
struct Math {
  Math(double number) {
    // MathML's reals have no exponent.
    const std::string digits = fmt::format("{:.9g}", number);
    const std::size_t exponent = digits.find('e');
    xml = exponent == std::string::npos
              ? "<cn>" + digits + "</cn>"
              : fmt::format("<cn type=\"e-notation\">{}<sep/>{}</cn>", digits.substr(0, exponent),
                            std::stoi(digits.substr(exponent + 1)));
  }
  Math(std::string_view tag, std::string_view inside) : xml(fmt::format("<{0}>{1}</{0}>", tag, inside)) {}
  std::string xml;
};

Math named(std::string_view id) { return {"ci", id}; }
Math applied(std::string_view to, const Math& a, const Math& b) {
  return {"apply", fmt::format("<{}/>{}{}", to, a.xml, b.xml)};
}
Math operator+(const Math& a, const Math& b) { return applied("plus", a, b); }
Math operator-(const Math& a, const Math& b) { return applied("minus", a, b); }
Math operator*(const Math& a, const Math& b) { return applied("times", a, b); }
Math operator/(const Math& a, const Math& b) { return applied("divide", a, b); }
Math either(const Math& condition, const Math& then, const Math& otherwise) {
  return {"piecewise", Math("piece", then.xml + condition.xml).xml + Math("otherwise", otherwise.xml).xml};
}
Math not_negative(const Math& value) { return either(applied("gt", value, 0), value, 0); }
Math up_to_one(const Math& value) { return either(applied("gt", value, 1), 1, not_negative(value)); }
Math has_come(const Math& start) {
  Math time = 0;
  time.xml =
      R"(<csymbol encoding="text" definitionURL="http://www.sbml.org/sbml/symbols/time">time</csymbol>)";
  return applied("geq", time, start);
}
std::string math_element(const Math& math) {
  return "<math xmlns=\"http://www.w3.org/1998/Math/MathML\">" + math.xml + "</math>";
}

class SbmlWriter {
 public:
  SbmlWriter(const FittedModel& fitted, const Names& names)
      : fitted_(fitted), names_(names), species_(static_cast<Index>(names.species.size())) {
    std::vector<std::string> wanted;
    wanted.reserve(names.species.size() + names.inputs.size());
    for (const std::string& name : names.species) wanted.push_back("amount_" + name);
    wanted.insert(wanted.end(), names.inputs.begin(), names.inputs.end());
    model_.ids = as_identifiers(std::move(wanted));
    for (Index source = 0; source < model_.ids.size(); ++source)
      stems_.push_back(model_.ids[source].substr(source < species_ ? std::string_view("amount_").size() : 0));
    stems_.emplace_back("start");
    stems_ = as_identifiers(std::move(stems_));
  }

  SbmlModel write() && {
    for (Index input = 0; input < names_.inputs.size(); ++input) add_input(input);
    rule("signal_" + stems_.back(), constant(std::string(sbml_begun), 1));
    for (Index one = 0; one < species_; ++one) add_cycle(one);
    const auto seconds = seconds_per(names_.time_unit);
    const auto list = [](std::string_view name, const std::string& items) {
      return fmt::format("<listOf{0}>\n{1}</listOf{0}>\n", name, items);
    };
    std::string& xml = model_.xml = R"(<?xml version="1.0" encoding="UTF-8"?>
<sbml xmlns="http://www.sbml.org/sbml/level3/version1/core" level="3" version="1">
<model id="kinetrace" substanceUnits="dimensionless" extentUnits="dimensionless")";
    xml += seconds ? " timeUnits=\"run_time\">\n" : ">\n";
    xml +=
        R"(<notes><p xmlns="http://www.w3.org/1999/xhtml">The likeliest of many networks that fit the data. Each species
is the active share of a protein, and amount_NAME is its reading. To treat the cells, set dose1_INPUT and start1_INPUT,
or blocked_NAME for a new inhibitor.</p></notes>
)";
    if (seconds) {
      xml +=
          list("UnitDefinitions",
               fmt::format(R"(<unitDefinition id="run_time"><listOfUnits><unit kind="second" exponent="1" )"
                           R"(scale="0" multiplier="{}"/></listOfUnits></unitDefinition>)"
                           "\n",
                           *seconds));
    }
    xml += list("Compartments",
                "<compartment id=\"cell\" size=\"1\" spatialDimensions=\"3\" constant=\"true\"/>\n") +
           list("Species", states_) + list("Parameters", parameters_) + list("Rules", rules_) +
           list("Reactions", reactions_) + "</model>\n</sbml>\n";
    return std::move(model_);
  }

 private:
  Math constant(const std::string& id, double value) {
    parameters_ += fmt::format("<parameter id=\"{}\" value=\"{:.9g}\" constant=\"true\"/>\n", id, value);
    return named(id);
  }
  Math fitted(const std::string& id, double value, bool is_scale = true) {
    model_.parameters.push_back({id, value, is_scale && value > 0});
    return constant(id, value);
  }
  Math rule(const std::string& id, const Math& value, const std::string& name = "") {
    parameters_ += fmt::format("<parameter id=\"{}\"{} constant=\"false\"/>\n", id,
                               name.empty() ? "" : " name=\"" + as_xml(name) + '"');
    rules_ += fmt::format("<assignmentRule variable=\"{}\">{}</assignmentRule>\n", id, math_element(value));
    return named(id);
  }
  /// A species that one reaction makes and another takes away.
  void state(const std::string& id, const std::string& name, double at_rest, const Math& gain,
             const Math& loss) {
    states_ += fmt::format(
        R"(<species id="{}" name="{}" compartment="cell" initialAmount="{:.9g}" hasOnlySubstanceUnits="true" )"
        R"(boundaryCondition="false" constant="false"/>)"
        "\n",
        id, as_xml(name), at_rest);
    for (const auto& [word, side, rate] :
         {std::tuple{"gain", "Products", &gain}, {"loss", "Reactants", &loss}}) {
      reactions_ += fmt::format(
          R"(<reaction id="{0}_of_{1}" reversible="false" fast="false"><listOf{2}><speciesReference species="{1}" )"
          R"(stoichiometry="1" constant="true"/></listOf{2}><kineticLaw>{3}</kineticLaw></reaction>)"
          "\n",
          word, id, side, math_element(*rate));
    }
  }
  void cycle_state(const std::string& id, const std::string& name, double at_rest,
                   const kernels::CycleRates& rates, const Math& on, const Math& off) {
    const Math rate = fitted("rate_" + id, rates.rate);
    const Math saturation = fitted("saturation_" + id, rates.saturation);
    const auto enzyme = [&](const Math& share) {
      return share * (1 + saturation / 2) / (1 + saturation * share);
    };
    state(id, name, at_rest, rate * on * enzyme(1 - named(id)), rate * off * enzyme(named(id)));
  }

  void add_input(Index input) {
    const Index source = species_ + input;
    std::size_t& count = model_.dosings.emplace_back(1);
    for (const Treatment& treatment : fitted_.conditions)
      count = std::max<std::size_t>(count, std::ranges::count(treatment, source, &Dosing::agent));
    const std::string& id = model_.ids[source];
    Math level = 0;
    for (std::size_t turn = 1; turn <= count; ++turn) {
      const Math dose = constant(fmt::format("dose{}_{}", turn, id), 0);
      level = either(has_come(constant(fmt::format("start{}_{}", turn, id), turn == 1 ? 0 : sbml_never)),
                     dose, level);
    }
    const SignalUnits& units = fitted_.units[source];
    const Math given = rule(id, level, names_.inputs[input]);
    rule("signal_" + stems_[source], units.varies ? not_negative((given - units.origin) / units.span) : 0);
  }

  /// The share of a species' effect that inhibitors let through.
  Math unblocked(Index one) {
    Math share = 1 - constant("blocked_" + stems_[one], 0);
    for (Index input = 0; input < fitted_.inputs.size(); ++input) {
      if (std::ranges::count(fitted_.inputs[input].unseen_targets(), one) > 0)
        share = share * (1 - up_to_one(named(model_.ids[species_ + input])));
    }
    return share;
  }

  /// What the families write their equations with. The names are those of one link.
  struct LinkWriter {
    SbmlWriter& sbml;
    std::string link;
    /// The signal at rest, before and after the family that is being written.
    double rest_before = 0;
    double rest_after = 0;

    std::string id_of(std::string_view name) const { return fmt::format("{}_{}", name, link); }
    Math scale(std::string_view name, double value) const { return sbml.fitted(id_of(name), value); }
    Math share(std::string_view name, double value) const { return sbml.fitted(id_of(name), value, false); }
    static Math at_least_zero(const Math& value) { return not_negative(value); }
    Math follower(std::string_view name, double rate, const Math& signal) const {
      const std::string id = id_of(name);
      const Math speed = sbml.fitted("rate_" + id, rate);
      sbml.state(id, id, rest_before, speed * signal, speed * named(id));
      return named(id);
    }
    Math cycle(std::string_view name, const kernels::CycleRates& rates, const Math& on) const {
      const std::string id = id_of(name);
      sbml.cycle_state(id, id, rest_after, rates, sbml.rule("on_" + id, on), 1);
      return named(id);
    }
  };

  /// The steps of shape_signal().
  Math effect_of(const Influence& influence, Index target) {
    const std::string& source = stems_[influence.source];
    LinkWriter writer{*this,
                      as_identifiers({fmt::format("{}_to_{}_{}", source, stems_[target], ++links_)}).front()};
    Math signal = named("signal_" + source);
    if (influence.source < species_) {
      const Math floor = writer.share("floor", influence.floor);
      signal = not_negative((signal - floor) / (1 - floor)) * named("unblocked_" + source);
    }
    signal = rule(writer.id_of("input"), signal);
    Waveform rest = fitted_.rest.blank();
    Waveform scratch = rest;
    acting_signal(influence, fitted_.rest, rest);
    for_each_present(influence.families, [&](const auto& family) {
      writer.rest_before = rest.front();
      family.shape(fitted_.rest, rest, scratch);
      writer.rest_after = rest.front();
      signal = family.equation(writer, signal);
    });
    return writer.scale("weight", influence.weight) * signal;
  }

  void add_cycle(Index one) {
    const Cycle& cycle = fitted_.model.cycles[one];
    const std::string id = "active_" + stems_[one];
    Math on = fitted("basal_" + id, cycle.rates.basal);
    Math off = 1;
    for (const Influence& influence : cycle.influences) {
      Math& sum = influence.activates ? on : off;
      sum = sum + effect_of(influence, one);
    }
    on = rule("on_" + id, on);
    off = rule("off_" + id, off);
    cycle_state(id, names_.species[one], CycleRunner(fitted_.rest).run(cycle).front(), cycle.rates, on, off);
    const Math background = fitted("background_" + id, cycle.background, false);
    const Math level = background + fitted("gain_" + id, cycle.gain) * named(id);
    rule("signal_" + stems_[one], up_to_one(level));
    rule("unblocked_" + stems_[one], unblocked(one));
    rule(model_.ids[one], fitted_.units[one].origin + fitted_.units[one].span * level,
         names_.species[one] + " as read");
  }

  const FittedModel& fitted_;
  const Names& names_;
  Index species_;
  SbmlModel model_;
  /// By source, for the names of what belongs to it.
  std::vector<std::string> stems_;
  std::string states_, parameters_, rules_, reactions_;
  std::size_t links_ = 0;
};

}  // namespace

std::vector<std::string> as_identifiers(std::vector<std::string> names) {
  std::set<std::string> taken;
  for (std::string& name : names) {
    std::ranges::replace_if(name, [](char c) { return !is_letter(c) && !is_digit(c); }, '_');
    if (name.empty() || is_digit(name.front())) name.insert(0, "_");
    while (!taken.insert(name).second) name += '_';
  }
  return names;
}

SbmlModel sbml_model(const FittedModel& fitted, const Names& names) {
  return SbmlWriter(fitted, names).write();
}

}  // namespace kinetrace
