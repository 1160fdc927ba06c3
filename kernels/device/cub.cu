// C entries to CUB's device-wide primitives, for src/device/cuda/cub.rs. Each returns null or an error text.

#include <cstdint>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>

struct Call {
  void* scratch;
  size_t scratch_size;
  cudaStream_t stream;
  int count;
};

static const char* text_of(cudaError_t status) {
  if (status == cudaSuccess) return nullptr;
  cudaGetLastError();  // Clears the error, which CUB would otherwise report again on its next call.
  return cudaGetErrorString(status);
}

extern "C" const char* thalweg_cub_scan(Call* call, uint64_t* counts) {
  return text_of(
      cub::DeviceScan::ExclusiveSum(call->scratch, call->scratch_size, counts, counts, call->count, call->stream));
}

extern "C" const char* thalweg_cub_sort(Call* call, const uint64_t* keys, uint64_t* sorted, int bits) {
  return text_of(cub::DeviceRadixSort::SortKeys(call->scratch, call->scratch_size, keys, sorted, call->count, 0, bits,
                                                call->stream));
}

extern "C" const char* thalweg_cub_sort_pairs(Call* call, const uint64_t* keys, uint64_t* sorted_keys,
                                              const uint32_t* values, uint32_t* sorted_values, int bits) {
  return text_of(cub::DeviceRadixSort::SortPairs(call->scratch, call->scratch_size, keys, sorted_keys, values,
                                                 sorted_values, call->count, 0, bits, call->stream));
}
