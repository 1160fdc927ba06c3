// The C front end of test_front_ends.py: run_by_name FILTER PORT ARRAY [SETTING=VALUE]...
//
// Standard input has the sizes along x and y and then the columns, each as its name, its type and its values. With a y
// of 0 they are a table, and otherwise the first is a field. It prints the array, and any message to stderr.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <thalweg.h>

enum { MOST_COLUMNS = 8, WORD = 64 };

static void hear(void* user, bool is_warning, const char* message) {
  if (is_warning) fprintf(user, "warning: %s\n", message);
}

static void check(ThalwegStatus status) {
  if (status == THALWEG_STATUS_OK) return;
  fprintf(stderr, "%s\n", thalweg_last_error());
  exit(1);
}

static bool read_column(ThalwegColumn* column, size_t rows) {
  char name[WORD], type[WORD], word[WORD];
  if (scanf("%63s %63s", name, type) != 2) return false;
  char* values = malloc(rows * WORD);
  size_t size = 0;
  for (size_t row = 0; row < rows && scanf("%63s", word) == 1; ++row) {
    if (strcmp(type, "String") == 0) {
      size += strlen(strcpy(values + size, word)) + 1;
    } else {
      ((double*)values)[row] = strtod(word, NULL);
    }
  }
  *column = (ThalwegColumn){
      .place = "RowData", .name = strdup(name), .type = strdup(type), .tuples = rows, .values = values, .size = size};
  return true;
}

int main(int count, char** words) {
  size_t x, y;
  if (count < 4 || scanf("%zu %zu", &x, &y) != 2) return 2;
  ThalwegColumn columns[MOST_COLUMNS];
  ThalwegDataSet table = {.base_class = "vtkTable", .size = x, .columns = columns};
  while (table.column_count < MOST_COLUMNS && read_column(columns + table.column_count, y ? x * y : x))
    ++table.column_count;
  const ThalwegField field = {.name = columns->name, .type = columns->type, .values = columns->values, .dims = {x, y}};
  const ThalwegInput input =
      y ? (ThalwegInput){.pieces = &field, .piece_count = 1} : (ThalwegInput){.data_sets = &table, .data_set_count = 1};

  ThalwegSettings* settings;
  check(thalweg_settings_new(words[1], &settings));
  for (int n = 4; n < count; ++n) {
    char *name = strtok(words[n], "="), *value = strtok(NULL, ""), *end;
    const double number = strtod(value, &end);
    check(*end ? thalweg_settings_choose(settings, name, value) : thalweg_settings_set(settings, name, number));
  }
  ThalwegEngine* engine = thalweg_engine_new();
  ThalwegResult* result;
  check(thalweg_engine_watch(engine, NULL, hear, stderr));
  check(thalweg_run(engine, words[1], &input, settings, &result));

  const ThalwegArray* array = thalweg_result_find(result, atoi(words[2]), words[3]);
  if (!array) return 2;
  const bool is_wide = strcmp(array->type, "Int64") == 0;
  for (size_t n = 0; n < array->tuples; ++n)
    printf("%lld\n", (long long)(is_wide ? ((const int64_t*)array->values)[n] : ((const int32_t*)array->values)[n]));
  thalweg_result_free(result);
  thalweg_settings_free(settings);
  thalweg_engine_free(engine);
  return 0;
}
