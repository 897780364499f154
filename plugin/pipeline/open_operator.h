#pragma once

#include <uqdeeponet/plugin/operator/gated_operator.h>

#include <iosfwd>

namespace UQDeepONet {

/// The problem's stored model, if there is one. Refuses one that was made for other physics.
std::optional<StoredModel> load_model(const Problem &problem);

/// The model for a running program: the stored one if it fits, or else a new one if the problem has
/// an input distribution, or else none. A process that finds another one training waits for it.
std::pair<std::optional<StoredModel>, Start> obtain_model(const Problem &problem,
                                                          Progress &progress);

/// Reports to the stream, or nowhere if it is null.
std::shared_ptr<Progress> progress_to(std::ostream *log);

/// The problem's solver or its gated surrogate, as the mode says, with obtain_model()'s model.
std::unique_ptr<GatedOperator> open_operator(const Problem &problem, std::ostream *log = nullptr);

/// The same for the registered solver of that name, with the parameters of a file.
std::unique_ptr<GatedOperator> open_operator(const std::string &name,
                                             const std::filesystem::path &parameter_file,
                                             std::ostream *log = nullptr);

} // namespace UQDeepONet
