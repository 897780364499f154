// The distributions of fields and of numbers, registered as a user's would be.

#include <uqdeeponet/plugin/parameters/parameter_table.h>
#include <uqdeeponet/plugin/registry/registry.h>
#include <uqdeeponet/solvers/inputs/box.h>
#include <uqdeeponet/solvers/inputs/gaussian_field.h>

namespace UQDeepONet {
namespace {

using Direction = ParameterTable::Direction;

GaussianField exchange_field(dealii::ParameterHandler &prm, Direction direction) {
  ParameterTable table(prm, direction);
  GaussianField field;
  bool matern = false;
  double smoothness = 2.5;
  table.choice("Covariance", matern, {"squared exponential", "matern"},
               "The first is exp(-r^2 / (2 l^2)), and the second's limit for large Smoothness.");
  table.entry("Smoothness", smoothness, {0.1, 100}, "Matern's nu.");
  table.entry("Correlation length", field.length, positive, "l.");
  table.entry("Deviation", field.deviation, not_negative, "At each point.");
  table.entry("Mean", field.mean, any_number, "At each point.");
  table.choice("Log-normal", field.log_normal, {"false", "true"},
               "Whether the input is the exponential of that field.");
  table.entry("Training stretch", field.training_stretch, {0, 10},
              "Training inputs have their longest waves larger by this share, so that they reach "
              "past the queries.");
  field.smoothness = matern ? std::optional(smoothness) : std::nullopt;
  return field;
}

/// Draws each input function independently.
class FieldInputs : public InputDistribution {
public:
  static void declare_parameters(dealii::ParameterHandler &prm) {
    exchange_field(prm, Direction::declare);
  }

  FieldInputs(dealii::ParameterHandler &prm, const Layout &layout) {
    const GaussianField field = exchange_field(prm, Direction::parse);
    for (const InputFunction &function : layout.inputs) {
      sensors.push_back(function.sensors.coordinates());
      samplers.emplace_back(field, sensors.back());
    }
  }

  void draw(RandomKey key, Span<double> input) const override { fill(key, false, input); }
  void spread(RandomKey key, std::size_t index, Span<double> input) const override {
    fill(key[index], true, input);
  }

private:
  void fill(RandomKey key, bool for_training, Span<double> input) const {
    double *next = input.data();
    for (std::size_t f = 0; f < samplers.size(); ++f) {
      const FieldSampler::Field field = samplers[f].draw(key[f], for_training);
      for (std::size_t i = 0; i < sensors[f].n_rows(); ++i)
        *next++ = field(sensors[f].row(i).data());
    }
  }

  std::vector<Matrix<double>> sensors;
  std::vector<FieldSampler> samplers;
};

Box exchange_box(dealii::ParameterHandler &prm, Direction direction) {
  ParameterTable table(prm, direction);
  Box box;
  table.entry("Lower bounds", box.low, "One for each value of the input, or one for all.");
  table.entry("Upper bounds", box.high,
              "Training inputs fill the box as a Sobol sequence; the others are independent.");
  return box;
}

class BoxInputs : public InputDistribution {
public:
  static void declare_parameters(dealii::ParameterHandler &prm) {
    exchange_box(prm, Direction::declare);
  }

  BoxInputs(dealii::ParameterHandler &prm, const Layout &layout)
      : box(exchange_box(prm, Direction::parse)) {
    box.validate(layout.n_inputs());
  }

  void draw(RandomKey key, Span<double> input) const override { box.draw(key, input); }
  void spread(RandomKey key, std::size_t index, Span<double> input) const override {
    box.spread(key, index, 0, input);
  }

private:
  Box box;
};

UQDEEPONET_REGISTER_INPUTS(FieldInputs, "gaussian-field");
UQDEEPONET_REGISTER_INPUTS(BoxInputs, "box");

} // namespace
} // namespace UQDeepONet
