#pragma once

// All that a deal.II program needs: Operator for a lambda, and the registry for solvers by name.

#include <uqdeeponet/plugin/drop_in/operator.h>
#include <uqdeeponet/plugin/pipeline/open_operator.h>
#include <uqdeeponet/plugin/registry/libraries.h>
#include <uqdeeponet/plugin/registry/registry.h>
#include <uqdeeponet/surrogate/evaluation/jacobian.h>
