// A C program for release 0.1. It fills structs by position, so that a member that moves is a wrong answer.
#undef NDEBUG
#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <thalweg.h>

// Programs that were compiled then pass structs of these sizes, and know these numbers.
_Static_assert(sizeof(ThalwegField) == 304 && sizeof(ThalwegParticles) == 64 && sizeof(ThalwegArray) == 64, "");
_Static_assert(THALWEG_STATUS_INTERNAL_ERROR == 5 && THALWEG_ROLE_POINT_TEXTS == 8, "");

static bool count_poll(void* polls, double fraction, const char* stage) {
  ++*(int*)polls;
  return fraction <= 1 && stage;
}

static bool holds(const ThalwegResult* result, size_t port, const char* name, const int32_t* values, size_t count) {
  const ThalwegArray* array = thalweg_result_find(result, port, name);
  return array && array->port == port && array->piece == 0 && !strcmp(array->type, "Int32") && array->components == 1 &&
         array->tuples == count && !memcmp(array->values, values, count * sizeof *values);
}

static void simplify(ThalwegEngine* engine) {
  const uint8_t line[] = {1, 5, 0, 4, 2};
  const ThalwegField field = {"f", "UInt8", line, {5, 1, 1}, 1,    NULL, {0}, {7},  {2, 1, 1},
                              {0}, NULL,    0,    NULL,      NULL, NULL, {0}, NULL, NULL};
  ThalwegResult *full, *simple;
  ThalwegSettings *plain = thalweg_morse_smale_settings(), *settings = thalweg_simplify_settings();
  assert(!thalweg_settings_set(plain, "PeriodicX", 0) && !thalweg_settings_choose(plain, "Device", "CPU"));
  assert(!thalweg_settings_choose(settings, "threshold_mode", "keep minima") &&
         !thalweg_settings_set(settings, "Count", 2));
  assert(!thalweg_morse_smale(engine, &field, 1, settings, &full));
  thalweg_result_free(full);
  assert(!thalweg_morse_smale(engine, &field, 1, plain, &full) && !strcmp(thalweg_result_device(full), "cpu"));
  assert(thalweg_result_critical(full, 0) == 3 && strstr(thalweg_result_status(full), "critical points"));
  const ThalwegArray* points = thalweg_result_array(full, 0);
  assert(points->role == THALWEG_ROLE_POINTS && points->tuples == 5 && !strcmp(points->name, "Points"));

  void* lent = (void*)thalweg_result_lend(full, 0);
  ThalwegResult* complex = thalweg_result_take_complex(full);
  thalweg_result_free(full);
  assert(((const double*)lent)[3] == 11);
  thalweg_release(lent);
  assert(!thalweg_simplify(engine, &field, 1, complex, settings, &simple));
  assert(holds(simple, 3, "DescendingManifold", (int32_t[]){0, 1, 1, 1, 1}, 5));
  assert(thalweg_settings_set(settings, "Colour", 1) == THALWEG_STATUS_BAD_INPUT &&
         strstr(thalweg_last_error(), "Colour"));
  thalweg_result_free(complex);
  thalweg_result_free(simple);
  thalweg_settings_free(plain);
  thalweg_settings_free(settings);
}

static void track(ThalwegEngine* engine, const char* path) {
  int32_t places[5];
  ThalwegResult *table, *times, *tracks;
  assert(!thalweg_find_columns((const char*[]){"frame", "x", "y"}, 3, NULL, true, places));
  assert(!memcmp(places, (int32_t[]){1, 2, -1, 0, -1}, sizeof places) && thalweg_is_particle_table(path));
  assert(!thalweg_read_particles(engine, &path, 1, NULL, 0, &table) && thalweg_result_find(table, 1, "Rows"));

  const double* positions = thalweg_result_find(table, 0, "Points")->values;
  const ThalwegParticles particles = {4, positions, (double[]){0, 0, 1, 1}, NULL, NULL, 0, NULL, NULL};
  ThalwegSettings* settings = thalweg_track_settings();
  assert(!thalweg_frame_times(&particles, 0.5, &times));
  assert(((const double*)thalweg_result_find(times, 0, "Time")->values)[1] == 0.5);
  assert(!thalweg_settings_set(settings, "MaximumGap", 1) && !thalweg_track(engine, &particles, settings, &tracks));
  const ThalwegArray* ids = thalweg_result_find(tracks, 2, "ParticleId");
  assert(!strcmp(ids->type, "Int64") && ids->tuples == 4 && !memcmp(ids->values, (int64_t[]){0, 1, 1, 0}, 32));
  thalweg_result_free(table);
  thalweg_result_free(times);
  thalweg_result_free(tracks);
  thalweg_settings_free(settings);
}

static void detect(ThalwegEngine* engine) {
  float pixels[32 * 32];
  for (int n = 0; n < 32 * 32; ++n) pixels[n] = 100 * exp(-(pow(n % 32 - 12, 2) + pow(n / 32 - 20, 2)) / 6);
  ThalwegResult* found;
  assert(!thalweg_detect(engine, &(ThalwegField){.type = "Float32", .values = pixels, .dims = {32, 32}}, NULL, &found));
  const ThalwegArray* points = thalweg_result_find(found, 0, "Points");
  assert(points->tuples == 1 && lround(((const double*)points->values)[1]) == 20);
  thalweg_result_free(found);
}

int main(void) {
  int polls = 0;
  ThalwegEngine* engine = thalweg_engine_new();
  assert(!thalweg_engine_watch(engine, count_poll, NULL, &polls));
  simplify(engine);
  track(engine, "spots.csv");
  detect(engine);
  assert(polls > 0 && *thalweg_version() &&
         (thalweg_has_gpu_code() || thalweg_check_gpu() == THALWEG_STATUS_GPU_FAILED));
  thalweg_engine_free(engine);
  puts("passed");
  return 0;
}
