// Thalweg's C interface; docs/native.md shows it in use. cbindgen writes this file from src/ffi/c/.
//
// A pointer is null or valid, and a null one that is needed is an error. Text is UTF-8. Input is read only during the
// call, and never changed. Each handle is freed once, by its own function, which takes null too.

#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// How a call has ended. After any but the first, `thalweg_last_error` has the cause.
typedef enum ThalwegStatus {
  THALWEG_STATUS_OK,
  // The data, a file or the settings make no sense, or pass a limit.
  THALWEG_STATUS_BAD_INPUT,
  // The progress callback has asked to stop.
  THALWEG_STATUS_CANCELLED,
  // The host, the GPU or MemoryLimit has too little.
  THALWEG_STATUS_OUT_OF_MEMORY,
  // The GPU was asked for, and there is none or it has failed.
  THALWEG_STATUS_GPU_FAILED,
  // A fault in Thalweg.
  THALWEG_STATUS_INTERNAL_ERROR,
} ThalwegStatus;

// Where an array belongs in the data set of its port.
typedef enum ThalwegRole {
  // Three coordinates for each point.
  THALWEG_ROLE_POINTS,
  // Where each cell starts in the next array, and then where the last one ends.
  THALWEG_ROLE_OFFSETS,
  // The indices of the points of vertex cells.
  THALWEG_ROLE_VERTICES,
  // The same of polylines.
  THALWEG_ROLE_LINES,
  // The same of polygons.
  THALWEG_ROLE_POLYGONS,
  // A tuple for each point.
  THALWEG_ROLE_POINT_DATA,
  // A tuple for each cell.
  THALWEG_ROLE_CELL_DATA,
  // A column of a table.
  THALWEG_ROLE_ROW_DATA,
  // Bytes: a text for each point, each with its closing 0.
  THALWEG_ROLE_POINT_TEXTS,
} ThalwegRole;

// Runs jobs, one at a time. It keeps devices and their memory pools between jobs, which makes all but the first quick.
typedef struct ThalwegEngine ThalwegEngine;

// Owns a job's arrays. That of a field also holds the complex on its device, for `thalweg_simplify`.
typedef struct ThalwegResult ThalwegResult;

// The values of a filter's properties. The manual lists them.
typedef struct ThalwegSettings ThalwegSettings;

// Hears the share of a job that is done, and its stage. Returning false cancels the job.
typedef bool (*ThalwegProgress)(void *user, double fraction, const char *stage);

// Hears a job's warnings, and where it has run.
typedef void (*ThalwegMessage)(void *user, bool is_warning, const char *message);

// Detections, one in each row. Start from all zeros: `count`, `positions` and `frames` are then enough.
typedef struct ThalwegParticles {
  size_t count;
  // x, y and z of each. In 2D, z is 0.
  const double *positions;
  // Optional: the frame number of each.
  const double *frames;
  // Optional: the time of each. Without `frames`, each distinct time is a frame.
  const double *times;
  // Optional: a number for each. Only rows with equal ones are linked.
  const double *kinds;
  // If this is not 0, the rows come frame after frame. `frames` and `times` then only count if they rise with those.
  size_t step_count;
  // The number of rows in each of those frames.
  const size_t *step_sizes;
  // Their times.
  const double *step_times;
} ThalwegParticles;

// Values on an image, a bent grid or a mesh, or on one piece of it. Start from all zeros: `type`, `values` and `dims`
// are then enough for an image.
typedef struct ThalwegField {
  // Of the array, which some results are named after.
  const char *name;
  // From "Int8" and "UInt8" to "Int64" and "UInt64", "Float32" or "Float64", in any case.
  const char *type;
  // With x fastest. NaN is a hole.
  const void *values;
  // Points along x, y and z, where 0 stands for 1. A mesh has all of its points along x.
  size_t dims[3];
  // For `thalweg_detect`: up to 4 values for each point, as in RGB. 0 stands for 1.
  size_t components;
  // Optional: a byte for each point, which makes it a hole unless it is 0.
  const uint8_t *hidden;
  // The indices of the first point, which place a piece in the whole.
  int32_t start[3];
  // Where an image has the indices 0, 0, 0.
  double origin[3];
  // All zeros stand for ones.
  double spacing[3];
  // Row by row, with the axes as columns. All zeros stand for the identity.
  double direction[9];
  // Optional: x, y and z of each point, in place of the three above.
  const double *coordinates;
  // For a mesh, which needs `coordinates`: the number of cells.
  size_t cell_count;
  // The type of each cell, as in vtkCellType.h, up to 16: 5 is a triangle, and 10 a tetrahedron.
  const uint8_t *cell_types;
  // Where each cell starts in `connectivity`, and then where the last one ends. Null unless this is a mesh.
  const int64_t *offsets;
  // The indices of the cells' points.
  const int64_t *connectivity;
  // For a piece of a grid: how many layers at the start and the end of x, of y and of z belong to another piece.
  size_t ghost_layers[6];
  // Optional, for a piece of a mesh: a byte for each point, which is not 0 if another piece has its value.
  const uint8_t *ghosts;
  // Optional, for a piece of a mesh: what all pieces call each point.
  const int64_t *global_ids;
} ThalwegField;

// One array of a result, valid for as long as that is.
typedef struct ThalwegArray {
  // As in the filter.
  size_t port;
  // Of the field, if the array is on its points.
  size_t piece;
  enum ThalwegRole role;
  const char *name;
  // As in `ThalwegField`.
  const char *type;
  size_t components;
  size_t tuples;
  const void *values;
} ThalwegArray;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Starts no device yet, and cannot fail.
struct ThalwegEngine *thalweg_engine_new(void);

// Results outlive their engine.
void thalweg_engine_free(struct ThalwegEngine *engine);

// Sets the callbacks of later jobs. Either may be null. They come on the caller's thread, with `user`, and must return.
enum ThalwegStatus thalweg_engine_watch(struct ThalwegEngine *engine,
                                        ThalwegProgress progress,
                                        ThalwegMessage message,
                                        void *user);

// Links detections into tracks. Port 0 has a line of rows for each track, port 1 a cell of rows for each frame, and
// port 2 the columns that SOM Particle Tracker adds, such as "ParticleId".
enum ThalwegStatus thalweg_track(struct ThalwegEngine *engine,
                                 const struct ThalwegParticles *particles,
                                 const struct ThalwegSettings *settings,
                                 struct ThalwegResult **result);

// Finds the particles in an image. Port 0 has a point for each.
enum ThalwegStatus thalweg_detect(struct ThalwegEngine *engine,
                                  const struct ThalwegField *image,
                                  const struct ThalwegSettings *settings,
                                  struct ThalwegResult **result);

// Without tracking, gives the time that each frame will have, as the column "Time" of port 0.
enum ThalwegStatus thalweg_frame_times(const struct ThalwegParticles *particles,
                                       double time_step,
                                       struct ThalwegResult **result);

void thalweg_result_free(struct ThalwegResult *result);

// Moves the complex to a new result that has no arrays, so that either can be freed before the other.
struct ThalwegResult *thalweg_result_take_complex(struct ThalwegResult *result);

// Keeps the values of an array valid beyond its result, until `thalweg_release` is given their address. Returns that,
// or null if there are none.
const void *thalweg_result_lend(const struct ThalwegResult *result, size_t number);

// Ends one such loan, on any thread. It suits a container that takes a function to free its values with.
void thalweg_release(void *values);

// A sentence on what was made, where, and how quickly.
const char *thalweg_result_status(const struct ThalwegResult *result);

// "gpu" or "cpu".
const char *thalweg_result_device(const struct ThalwegResult *result);

// The number of critical points of an index from 0 to 3.
size_t thalweg_result_critical(const struct ThalwegResult *result, size_t index);

// The arrays one by one, from 0; null after the last.
const struct ThalwegArray *thalweg_result_array(const struct ThalwegResult *result, size_t number);

// The first array of a port that has this name, or null. Geometry is named "Points", "offsets" and "connectivity".
const struct ThalwegArray *thalweg_result_find(const struct ThalwegResult *result, size_t port, const char *name);

// The defaults of GPU Morse-Smale Complex, for `thalweg_morse_smale`. Periodic is PeriodicX, PeriodicY and PeriodicZ.
struct ThalwegSettings *thalweg_morse_smale_settings(void);

// The defaults of Persistence Simplify, for `thalweg_simplify`, and for `thalweg_morse_smale` too.
struct ThalwegSettings *thalweg_simplify_settings(void);

// The defaults of SOM Particle Tracker, for `thalweg_detect` and `thalweg_track`.
struct ThalwegSettings *thalweg_track_settings(void);

void thalweg_settings_free(struct ThalwegSettings *settings);

// Sets a number, a switch to 0 or 1, or a choice by its place. In a name only letters and digits count, in any case.
enum ThalwegStatus thalweg_settings_set(struct ThalwegSettings *settings, const char *name, double value);

// Sets a choice by its name, as in "Gradient" to "Two Pass".
enum ThalwegStatus thalweg_settings_choose(struct ThalwegSettings *settings, const char *name, const char *choice);

// The cause of this thread's last failure, in one line. It is valid until the next one.
const char *thalweg_last_error(void);

// The library's version, as in "0.1.0".
const char *thalweg_version(void);

// Whether the library was built with nvcc. If not, it runs on the CPU alone.
bool thalweg_has_gpu_code(void);

// Succeeds if jobs can run on a GPU.
enum ThalwegStatus thalweg_check_gpu(void);

// Reads one table of particles, or a series, as Particle Table Reader does. Port 0 has the points, with the columns
// on them. Port 1 has the column "Rows", with the number in each file's time step.
//
// `columns` is null, or has five names for x, y, z, frames and times, of which a null one is found by itself.
// `decimal_mark` is 0 to find that too, 1 for a point and 2 for a comma.
enum ThalwegStatus thalweg_read_particles(struct ThalwegEngine *engine,
                                          const char *const *paths,
                                          size_t path_count,
                                          const char *const *columns,
                                          int32_t decimal_mark,
                                          struct ThalwegResult **result);

// Whether a file starts like a table of particles.
bool thalweg_is_particle_table(const char *path);

// Finds x, y, z, frames and times among the names of a table's columns, and writes their five places, or -1.
// `frame_name` is null, or names the column of frames. With `needs_axes` it is an error if x or y is missing.
enum ThalwegStatus thalweg_find_columns(const char *const *names,
                                        size_t name_count,
                                        const char *frame_name,
                                        bool needs_axes,
                                        int32_t *places);

// Computes the Morse-Smale complex of a field, which is usually in one piece. The result has the ports of GPU
// Morse-Smale Complex; port 3 has just the new arrays. Null `settings` are the defaults, here as for every job.
enum ThalwegStatus thalweg_morse_smale(struct ThalwegEngine *engine,
                                       const struct ThalwegField *pieces,
                                       size_t piece_count,
                                       const struct ThalwegSettings *settings,
                                       struct ThalwegResult **result);

// Simplifies the complex of a field. The result has the ports of Persistence Simplify.
//
// `earlier` is null, or the result of either job on the very same field. Its complex and pairs are then reused, as
// long as the gradient, the boundary options and the device are the same.
enum ThalwegStatus thalweg_simplify(struct ThalwegEngine *engine,
                                    const struct ThalwegField *pieces,
                                    size_t piece_count,
                                    const struct ThalwegResult *earlier,
                                    const struct ThalwegSettings *settings,
                                    struct ThalwegResult **result);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus
