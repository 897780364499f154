#include <uqdeeponet/surrogate/base/linear_algebra.h>
#include <uqdeeponet/surrogate/recipes/warm_start.h>

namespace UQDeepONet {
namespace {

bool same_hidden_layers(const NetworkShape &a, const NetworkShape &b) {
  return a.sizes.size() == b.sizes.size() && a.activation == b.activation &&
         std::equal(a.sizes.begin() + 1, a.sizes.end() - 1, b.sizes.begin() + 1);
}

/// Takes (new features, 1) to (present features, 1).
Matrix<double> change_of_features(const InputMap &present, const InputMap &next) {
  Matrix<double> inputs = next.directions();
  inputs.resize_rows(next.n_features() + 1);
  for (std::size_t i = 0; i < inputs.n_columns(); ++i)
    inputs(next.n_features(), i) = next.centre[i] - present.centre[i];
  Matrix<double> change(inputs.n_rows(), present.n_features() + 1);
  multiply(inputs, present.derivative(), change.view().columns(0, present.n_features()),
           Transpose::right);
  change(next.n_features(), present.n_features()) = 1;
  return change;
}

/// Takes the present branch's outputs to the new ones that stand for the same field.
Matrix<double> change_of_outputs(const Model &present, const Regression &regression, Plan &plan) {
  Matrix<double> change(present.branch.shape.n_outputs(), plan.task.branch.n_outputs());
  for (std::size_t c = 0; c < present.components.size(); ++c) {
    const Component &from = present.components[c];
    const Component &to = plan.draft.model.components[c];
    Matrix<double> block =
        present.has_learned_trunk()
            ? identity_matrix(from.n_outputs)
            : product(from.basis.fields(identity_matrix(from.basis.n_modes())),
                      regression.span_outputs(plan.draft.model, c, *plan.task.data),
                      Transpose::right);
    scale(Span<double>(block), from.scale * from.output_scale / (to.scale * to.output_scale));
    assign(change.view()
               .rows(from.first_output, block.n_rows())
               .columns(to.first_output, to.n_outputs),
           block.view());
  }
  return change;
}

/// One row per member: its changed branch, then its trunk.
Matrix<float> changed(const NetworkShape &shape, const Matrix<float> &branches,
                      const Matrix<float> &trunks, const Matrix<double> &features,
                      const Matrix<double> &outputs, int n_parameters) {
  Matrix<float> result(branches.n_rows(), n_parameters);
  for (std::size_t m = 0; m < branches.n_rows(); ++m) {
    float *next = result.row(m).data();
    for (int l = 0; l < shape.n_layers(); ++l) {
      Matrix<double> layer(shape.layer(branches.row(m), l));
      if (l == 0)
        layer = product(features, layer);
      if (l + 1 == shape.n_layers())
        layer = product(layer, outputs);
      next = std::copy_n(layer.data(), layer.size(), next);
    }
    if (!trunks.empty())
      std::copy(trunks.row(m).begin(), trunks.row(m).end(), next);
  }
  return result;
}

} // namespace

void start_from(const Model &present, const Regression &regression, int n_members, Plan &plan) {
  Task &task = plan.task;
  const TowerShape &branch = present.branch.shape;
  if (static_cast<int>(present.n_members()) < n_members ||
      !same_hidden_layers(branch.network, task.branch.network) ||
      !same_hidden_layers(branch.prior, task.branch.prior) ||
      present.trunk.shape.network.sizes != task.trunk.network.sizes ||
      present.trunk.shape.prior.sizes != task.trunk.prior.sizes)
    return;

  // The networks have learnt to cancel these very priors.
  task.branch.prior_scale = branch.prior_scale;
  task.trunk.prior_scale = present.trunk.shape.prior_scale;
  const Matrix<double> features = change_of_features(present.input, plan.draft.model.input);
  const Matrix<double> outputs = change_of_outputs(present, regression, plan);
  task.start = std::make_shared<const Task::Start>(
      Task::Start{changed(branch.network, present.branch.weights, present.trunk.weights, features,
                          outputs, task.n_parameters()),
                  changed(branch.prior, present.branch.priors, present.trunk.priors, features,
                          outputs, task.n_prior_parameters())});
}

} // namespace UQDeepONet
