#include <uqdeeponet/plugin/data/array.h>
#include <uqdeeponet/plugin/program/descriptions.h>

#include <format>

namespace UQDeepONet {
namespace {

std::string describe(const TowerShape &shape) {
  const auto sizes = [](const NetworkShape &network) {
    return shape_text({network.sizes.begin(), network.sizes.end()});
  };
  return std::format("layers {}, plus {:g} times a prior of {}", sizes(shape.network),
                     shape.prior_scale, sizes(shape.prior));
}

} // namespace

std::string describe(const StoredModel &stored) {
  const Model &model = stored.model;
  const Layout &layout = model.layout;
  std::string lines = std::format("Members: {}\n", model.n_members());
  for (const InputFunction &function : layout.inputs)
    lines +=
        std::format("Input {}: shape {}\n", function.name, shape_text(function.sensors.shape()));
  for (std::size_t c = 0; c < model.components.size(); ++c)
    lines +=
        std::format("Output {}: shape {}, {} modes\n", layout.components[c],
                    shape_text(layout.output_points.shape()), model.components[c].basis.n_modes());
  lines += std::format("Branch: {}\nTrunk: {}\nAxes with symmetries: {}\nInput basis: {} modes\n",
                       describe(model.branch.shape),
                       model.has_learned_trunk() ? describe(model.trunk.shape) : "POD",
                       layout.symmetries.size(), model.input.basis.n_rows());

  const Promise &promise = stored.promise;
  const Gate gate = stored.gate(promise);
  for (std::size_t guard = 0; guard < n_guards; ++guard)
    lines += std::format("Limit of {}: {:g}\n", guard_names[guard], gate.limits[guard]);
  if (stored.n_gathered > 0)
    lines += std::format("Retrained after {} gathered solves\n", stored.n_gathered);
  return lines +
         std::format("Gate: {} for Tolerance {:g}, Risk {:g} and Confidence {:g}, from {} "
                     "calibration samples\n\nMade with:\n{}",
                     gate.certified() ? std::format("threshold {:g}", gate.threshold) : "closed",
                     promise.tolerance, promise.risk, promise.confidence,
                     stored.calibration.outcomes.size(), stored.made_with.to_text());
}

} // namespace UQDeepONet
