#include "python/engine/ports.hpp"

#include "harness/formats/catalogue.hpp"
#include "harness/tensors/product_kernel.hpp"
#include "runner/files/cases.hpp"

namespace everybit::python {

std::vector<Array> tensors_of(const Operation& operation, Dimensions size) {
  return operation.function->is_matrix() ? arrays_with_addend(operation, {}, size)
                                         : arrays_of(operation, {size.m, size.k});
}

std::vector<Port> ports_of(const Operation& operation) {
  std::vector<Port> ports;
  if (!operation.function->is_elementwise()) {
    for (const Array& array : tensors_of(operation, {}))
      ports.push_back({std::string(array.name), *array.format, array.is_output,
                       array.packing != Packing::none});
    return ports;
  }
  for (size_t i = 0; i < operation.arity(); ++i)
    ports.push_back({column_of(operation, i).name, operation.operand_format(i)});
  ports.push_back({"result", operation.output, true, false, operation.function->is_boolean()});
  ports.push_back({"flags", parse_format("uint8"), true});
  return ports;
}

}  // namespace everybit::python
