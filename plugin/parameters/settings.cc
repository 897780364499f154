#include <uqdeeponet/plugin/data/data_files.h>
#include <uqdeeponet/plugin/parameters/parameter_table.h>
#include <uqdeeponet/plugin/parameters/settings.h>

namespace UQDeepONet {
namespace {

const std::vector<std::string> truth_values = {"false", "true"};

void list_model(ParameterTable &table, SurrogateSettings &s) {
  table.choice("Recipe", s.recipe, {"default", "paper"},
               "Decides every entry that is 'auto'; the other entries give default's choice "
               "first, then paper's.");
  table.entry("Ensemble size", s.ensemble_size, {1, 4096}, "Members: 8; 128.");
  table.entry("Prior scale", s.prior_scale, {0, 1e3},
              "beta, the weight of the frozen networks: chosen on the validation split; 1.");
  table.choice("Trunk", s.trunk, {"pod", "learned"},
               "The outputs' principal components, or a network of the coordinates: pod; learned.");
  table.entry("Depth", s.depth, {1, 32},
              "Layers of each network, the linear last one included: 5; 3.");
  table.entry("Width", s.width, {1, 4096},
              "Of hidden layers and of a learned trunk's output: 128.");
  table.choice("Activation", s.activation, {"relu", "silu"}, "silu; relu.");
  table.entry("Harmonics", s.harmonics, {0, 20},
              "A learned trunk also sees sin and cos of 2^h pi y for h = 1, ..., Harmonics: 3; 0.");
  table.choice("Use symmetries", s.use_symmetries, truth_values,
               "Whether to use the shifts and mirrors that the solver declares, or that data files "
               "turn out to have: true; false.");
  table.choice("Standardize", s.standardize, truth_values,
               "Whether to centre and scale inputs, outputs and coordinates: true; false. A POD "
               "trunk's outputs always are.");
  table.entry("Maximum rank", s.max_rank, {1, 4096},
              "The most principal components of the inputs, and of each output component.");
}

void list_training(ParameterTable &table, SurrogateSettings &s) {
  table.entry("Iterations", s.iterations, {1, 1e7},
              "Steps per member: chosen on the validation split; 30000.");
  table.entry("Batch size", s.batch_size, {1, 65536},
              "Functions, or pairs, in a step: 256 with a POD trunk, else 128; 512.");
  table.entry("Batch points", s.batch_points, {1, 16384},
              "Points that each function of a step meets, unless Sampler is pairs: 256; 128.");
  table.choice("Sampler", s.sampler, {"pairs", "functions by points", "hierarchical"},
               "A learned trunk's batches. With hierarchical, all members share a step's points: "
               "functions by points; pairs.");
  table.choice("Scaled loss", s.scaled_loss, truth_values,
               "Whether each function's errors count relative to its size.");
  table.choice("Optimizer", s.optimizer, {"adam", "soap"}, "soap; adam.");
  table.entry("Learning rate", s.learning_rate, positive,
              "At its peak: 0.006 with a POD trunk, else 0.003; 0.001.");
  table.entry("Decay rate", s.decay_rate, {0, 1},
              "The learning rate falls by this factor every Decay steps: 0.9. The default recipe "
              "follows a cosine unless one of the two is set.");
  table.entry("Decay steps", s.decay_steps, {1, 1e9}, "1000.");
  table.entry("Weight decay", s.weight_decay, not_negative,
              "Decoupled from the gradient: chosen on the validation split; 0.");
  table.entry("Validation share", s.validation_share, proper_fraction,
              "The share of the training samples that makes the choices.");
}

void list_gate(ParameterTable &table, Settings &s) {
  table.choice("Mode", s.gate.mode, {"gated", "shadow", "collect", "solver", "surrogate"},
               "Who answers a query. gated: the surrogate where it can keep Tolerance, else the "
               "solver. shadow: the solver, while the gate's decisions are counted. collect: the "
               "solver, whose answers are stored. surrogate: the surrogate, with no promise.");
  table.entry("Tolerance", s.gate.promise.tolerance, positive,
              "The relative L2 error that an accepted answer should keep, per component.");
  table.choice("Errors relative to", s.surrogate.errors_about_mean, {"output", "departure"},
               "The output itself, or its departure from the mean training output: for outputs "
               "that sit on a large constant, as pressure does.");
  table.entry("Error floor", s.surrogate.error_floor, positive,
              "Outputs with a smaller root mean square have their errors taken relative to this. "
              "auto is a millionth of the median training output's.");
  table.entry("Risk", s.gate.promise.risk, {1e-9, 1, true},
              "The largest share of accepted answers that may miss Tolerance.");
  table.entry("Confidence", s.gate.promise.confidence, proper_fraction,
              "The probability, over calibration samples, with which Risk holds.");
  table.entry("Audit rate", s.gate.audit_rate, {0, 1},
              "The share of accepted queries that the solver answers all the same, as a check. It "
              "is higher after a load, a miss or a surge of refusals. 0 turns all audits off.");
  table.entry("Band coverage", s.gate.band_coverage, {0.5, 0.999},
              "The share of the solver's values that the pointwise bands hold.");
}

void list_learning(ParameterTable &table, LearningSettings &s) {
  table.choice("Keep solves", s.keep_solves, truth_values,
               "Whether fallbacks and audits are stored. Retraining, and the calibration for a new "
               "mesh, need them.");
  table.entry("Retrain after", s.retrain_after, {0, 1e9},
              "New solves after which the operator retrains, once enough of them are unbiased. 0 "
              "is never. auto is never in 'query', and in your program after Samples/Training new "
              "solves, if less than 90% of the queries are accepted.");
  table.entry("Solve budget", s.solve_budget, {0, 1e8},
              "The most solves of a run, which adds training samples in rounds until Wanted "
              "acceptance is met or these are spent. 0 means one round.");
  table.entry("Wanted acceptance", s.wanted_acceptance, {0, 0.96},
              "The share of the inputs that the gate should accept. 0 spends the whole budget.");
  table.choice("Selection", s.selection, {"random", "disagreement"},
               "Which inputs those rounds add: the next ones drawn, or the tenth of the draws on "
               "which the members disagree most.");
}

} // namespace

void list_settings(ParameterTable &table, Settings &s) {
  table.entry("Output directory", s.output_directory, "Relative to the working directory.");
  table.entry("Random seed", s.seed, {0, 9e15}, "Of the inputs, the networks and the audits.");
  table.entry("Threads", s.n_threads, {0, 4096},
              "Per MPI rank. 0 means all cores, shared evenly among a node's ranks.");
  table.choice("Schedule", s.schedule, {"auto", "per member", "lock step"},
               "per member trains on CPU threads. lock step trains on the GPU if the build has "
               "one, and slowly on the CPU otherwise. auto takes the GPU if it can.");
  table.section("Samples", [&] {
    std::size_t index = 0;
    const auto count = [&](const char *name, std::size_t &value, double least, const char *help) {
      const std::size_t usual = Settings().n_training;
      std::optional<std::size_t> given = value == usual ? std::nullopt : std::optional(value);
      table.entry(name, given, {least, 1e7}, help);
      value = given.value_or(usual);
      s.counts_given[index++] = given.has_value();
    };
    count("Training", s.n_training, 4,
          "Samples to learn from, the validation split included. Each auto here is 1000 solves, or "
          "a share of the data files.");
    count("Calibration", s.n_calibration, 0,
          "Samples that set the gate's threshold and the bands.");
    count("Test", s.n_test, 1, "Samples that measure the result.");
  });
  table.section("Surrogate", [&] {
    list_model(table, s.surrogate);
    list_training(table, s.surrogate);
  });
  table.section("Gate", [&] { list_gate(table, s); });
  table.section("Learning", [&] { list_learning(table, s.learning); });
  s.surrogate.seed = s.seed;
}

void list_data_files(ParameterTable &table, DataFiles &f) {
  table.section("Data files", [&] {
    table.entry("Inputs", f.inputs,
                "FILE or FILE:VARIABLE, relative to the parameter file. Wildcards join files, and "
                "commas separate several input functions.");
    table.entry("Outputs", f.outputs, "The same; commas separate components.");
    table.entry("Points", f.points,
                "Where the outputs lie, if their file does not say: one row for each output value, "
                "or one for each row of the outputs, or one list for each axis.");
    table.entry("Test inputs", f.test_inputs, "If empty, a part of the samples is held out.");
    table.entry("Test outputs", f.test_outputs, "");
    table.entry("Test points", f.test_points, "If they differ from Points.");
    table.entry("Sample axis", f.sample_axis,
                "The axis that counts the samples: auto, first, last, or a dimension's name.");
    table.choice("Order", f.order, {"auto", "file", "shuffled"},
                 "In which the samples are split into training, calibration and test. auto is that "
                 "of time for a time series, and else shuffled.");
    table.choice("Decimal mark", f.decimal_mark, {"auto", "point", "comma"}, "Of text tables.");
    table.entry("Largest axis", f.largest_axis, {0, 1e9},
                "A longer axis keeps every n-th point, and this many of them. 0 keeps all.");
  });
}

} // namespace UQDeepONet
