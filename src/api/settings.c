#include "api/settings.h"

#include "text/tokens.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

struct bigeig_config {
    settings values;
    unsigned given; /* a bit for each row of the table below */
};

failure *thread_failure(void) {
    static _Thread_local failure last;
    return &last;
}

static bool parse_devices(const char **text, void *field) {
    device_list *list = field;
    int64_t number = 1;
    list->count = 0;
    if (take_word(text, "cpu")) {
        int64_t total = 0;
        do {
            number = 1;
            if (take_word(text, ":") && !take_number(text, BIGEIG_MAX_DEVICES, &number))
                return false;
            total += number;
            if (number == 0 || total > BIGEIG_MAX_DEVICES)
                return false;
            while (list->count < total)
                list->gpus[list->count++] = -1;
            if (!take_word(text, ","))
                return true;
        } while (take_word(text, "cpu"));
        return false;
    }
    do {
        if (list->count == BIGEIG_MAX_DEVICES || !take_number(text, INT32_MAX, &number))
            return false;
        list->gpus[list->count++] = (int)number;
    } while (take_word(text, ","));
    return true;
}

/* Digits are read here, since strtod would follow the program's locale. */
static bool take_size(const char **text, int64_t *value) {
    static const struct {
        const char *name;
        double bytes;
    } units[] = {{"KiB", 0x1p10}, {"MiB", 0x1p20}, {"GiB", 0x1p30}, {"TiB", 0x1p40}, {"kB", 1e3},
                 {"MB", 1e6},     {"GB", 1e9},     {"TB", 1e12},    {"B", 1},        {"K", 0x1p10},
                 {"M", 0x1p20},   {"G", 0x1p30},   {"T", 0x1p40}};
    int64_t whole = 0;
    if (!take_number(text, INT64_C(1) << 53, &whole))
        return false;
    double digits = (double)whole, divisor = 1, unit = 1;
    if (**text == '.')
        for (++*text; isdigit((unsigned char)**text) && divisor < 1e15; ++*text) {
            digits = 10 * digits + (**text - '0');
            divisor *= 10;
        }
    skip_blanks(text);
    for (size_t i = 0; i < sizeof units / sizeof *units; i++)
        if (take_word(text, units[i].name)) {
            unit = units[i].bytes;
            break;
        }
    const double bytes = digits * unit / divisor;
    if ((bytes < 1 && digits > 0) || bytes > 0x1p60 || (unit == 1 && divisor > 1))
        return false;
    *value = (int64_t)bytes;
    return true;
}

bigeig_status bigeig_parse_size(const char *text, uint64_t *bytes) {
    failure *f = thread_failure();
    failure_clear(f);
    if (!text || !bytes)
        return fail(f, BIGEIG_ERROR_ARGUMENT, "%s is NULL", text ? "bytes" : "text");
    const char *rest = text;
    int64_t size = 0;
    skip_blanks(&rest);
    if (!take_size(&rest, &size) || *rest)
        return fail(f, BIGEIG_ERROR_ARGUMENT, "\"%.100s\" is not a size such as 40GiB or 80GB",
                    text);
    *bytes = (uint64_t)size;
    return BIGEIG_SUCCESS;
}

static bool parse_bytes(const char **text, void *field) {
    return take_size(text, field) && *(int64_t *)field > 0;
}

static bool parse_host_memory(const char **text, void *field) {
    preferences *prefs = field;
    prefs->host_bounded = true;
    return take_size(text, &prefs->host_memory);
}

static bool parse_method(const char **text, void *field) {
    for (bigeig_method method = 0; bigeig_method_name(method); method++)
        if (take_word(text, bigeig_method_name(method))) {
            *(bigeig_method *)field = method;
            return true;
        }
    return false;
}

/* One of three words, for an enum that has them in that order. */
static bool parse_choice(const char **text, const char *const names[3], unsigned *field) {
    for (unsigned which = 0; which < 3; which++)
        if (take_word(text, names[which])) {
            *field = which;
            return true;
        }
    return false;
}

static bool parse_transport(const char **text, void *field) {
    return parse_choice(text, (const char *const[]){"auto", "nccl", "mpi"}, field);
}

static bool parse_emulation(const char **text, void *field) {
    return parse_choice(text, (const char *const[]){"auto", "on", "off"}, field);
}

static bool parse_path(const char **text, void *field) {
    const int length = snprintf(field, BLAS_PATH_BYTES, "%s", *text);
    *text += length;
    return length < BLAS_PATH_BYTES;
}

/* For what is on by default, and so is kept as its opposite. */
static bool parse_opposite(const char **text, void *field) {
    int64_t on = 0;
    const bool good = take_number(text, 1, &on);
    *(bool *)field = !on;
    return good;
}

typedef struct {
    const char *name, *variable;
    size_t offset;
    bool about_devices;
    bool (*parse)(const char **text,
                  void *field); /* NULL: a whole number, 0 or `least` to `most` */
    const char *expected;
    int64_t least, most;
} setting;

static const setting table[] = {
    {"devices", "BIGEIG_DEVICES", offsetof(settings, devices), true, .parse = parse_devices,
     "up to 32 GPU numbers such as 0,1,2,3, or cpu, or cpu:4"},
    {"max_devices", "BIGEIG_MAX_DEVICES", offsetof(settings, max_devices), true, .least = 1,
     INT32_MAX},
    {"device_memory", "BIGEIG_DEVICE_MEMORY", offsetof(settings, device_memory), true,
     .parse = parse_bytes, "a size such as 40GiB, 512MiB, 80GB or 1000000"},
    {"host_memory", "BIGEIG_HOST_MEMORY", offsetof(settings, prefs), .parse = parse_host_memory,
     "a size such as 100GiB, or 0"},
    {"peer_access", "BIGEIG_PEER_ACCESS", offsetof(settings, no_peer_access), true,
     .parse = parse_opposite, "0 or 1"},
    {"transport", "BIGEIG_TRANSPORT", offsetof(settings, transport), true, .parse = parse_transport,
     "auto, nccl or mpi"},
    {"nccl_timeout", "BIGEIG_NCCL_TIMEOUT", offsetof(settings, nccl_timeout), true, .least = 1,
     INT32_MAX},
    {"blas", "BIGEIG_BLAS", offsetof(settings, blas), true, .parse = parse_path,
     "the name of a library file, of up to 1023 bytes"},
    {"strict", "BIGEIG_STRICT", offsetof(settings, strict), true, .least = 1, 1},
    {"method", "BIGEIG_METHOD", offsetof(settings, prefs.method), .parse = parse_method,
     "auto, two-stage, direct or one-stage"},
    {"emulation", "BIGEIG_EMULATION", offsetof(settings, prefs.emulation), .parse = parse_emulation,
     "auto, on or off"},
    {"log", "BIGEIG_LOG", offsetof(settings, log), .least = 1, 2},
    {"probe", "BIGEIG_PROBE", offsetof(settings, prefs.unprobed), .parse = parse_opposite,
     "0 or 1"},
    {"verify", "BIGEIG_VERIFY", offsetof(settings, prefs.verify), .least = 1, 1},
    {"band", "BIGEIG_BAND", offsetof(settings, prefs.band), .least = 2, MAX_BAND},
    {"block", "BIGEIG_BLOCK", offsetof(settings, prefs.block), .least = 1, MAX_BLOCK},
    {"leaf", "BIGEIG_LEAF", offsetof(settings, prefs.leaf), .least = 1, MAX_LEAF},
    {"slab", "BIGEIG_SLAB", offsetof(settings, prefs.slab), .least = 1, BIGEIG_MAX_ORDER},
    {"turns", "BIGEIG_TURNS", offsetof(settings, prefs.turns), .least = 1, MAX_TURNS},
    {"interior", "BIGEIG_INTERIOR", offsetof(settings, prefs.interior), .least = 1, MAX_INTERIOR},
    {"sample", "BIGEIG_SAMPLE", offsetof(settings, prefs.unsampled), .parse = parse_opposite,
     "0 or 1"},
};

enum { SETTING_COUNT = sizeof table / sizeof *table };

/* Changes `out` only if the text is good. `source` is the name that the user knows it by. */
static bool apply(const setting *s, const char *source, const char *text, settings *out,
                  failure *f) {
    settings changed = *out;
    void *field = (char *)&changed + s->offset;
    const char *rest = text;
    skip_blanks(&rest);
    const bool good = s->parse ? s->parse(&rest, field)
                               : take_number(&rest, s->most, field) &&
                                     (*(int64_t *)field == 0 || *(int64_t *)field >= s->least);
    if (good && !*rest)
        *out = changed;
    else if (s->parse)
        fail(f, BIGEIG_ERROR_ARGUMENT, "%s is \"%.100s\"; expected %s", source, text, s->expected);
    else
        fail(f, BIGEIG_ERROR_ARGUMENT,
             "%s is \"%.100s\"; expected 0, or a whole number from %" PRId64 " to %" PRId64, source,
             text, s->least, s->most);
    return !failed(f);
}

void resolve_settings(const bigeig_config *config, bool planning_only, settings *out, failure *f) {
    *out = config ? config->values : (settings){0};
    for (unsigned i = 0; i < SETTING_COUNT; i++) {
        const char *text = getenv(table[i].variable);
        const bool given = config && (config->given >> i & 1);
        if (text && *text && !given && !(planning_only && table[i].about_devices))
            apply(&table[i], table[i].variable, text, out, f);
    }
}

void log_unknown_variables(void) {
    static const char prefix[] = "BIGEIG_";
    for (char **entry = environ; entry && *entry; entry++) {
        const size_t length = strcspn(*entry, "=");
        bool known = strncasecmp(*entry, prefix, strlen(prefix)) != 0;
        for (unsigned i = 0; i < SETTING_COUNT; i++)
            known |= strncmp(*entry, table[i].variable, length) == 0 && !table[i].variable[length];
        if (!known)
            fprintf(stderr, "bigeig: %.*s is not a setting, and is ignored\n", (int)length, *entry);
    }
}

bigeig_status bigeig_config_create(bigeig_config **config) {
    failure *f = thread_failure();
    failure_clear(f);
    if (!config)
        return fail(f, BIGEIG_ERROR_ARGUMENT, "config is NULL");
    *config = calloc(1, sizeof **config);
    return *config ? BIGEIG_SUCCESS
                   : fail(f, BIGEIG_ERROR_HOST_MEMORY, "no host memory for a config");
}

void bigeig_config_destroy(bigeig_config *config) {
    free(config);
}

bigeig_status bigeig_config_set(bigeig_config *config, const char *name, const char *value) {
    failure *f = thread_failure();
    failure_clear(f);
    if (!config || !name || !value)
        return fail(f, BIGEIG_ERROR_ARGUMENT, "%s is NULL",
                    !config ? "config"
                    : !name ? "name"
                            : "value");
    for (unsigned i = 0; i < SETTING_COUNT; i++)
        if (strcasecmp(name, table[i].name) == 0) {
            if (apply(&table[i], table[i].name, value, &config->values, f))
                config->given |= 1U << i;
            return f->status;
        }
    fail(f, BIGEIG_ERROR_ARGUMENT, "there is no setting \"%.100s\"; there are", name);
    for (unsigned i = 0; i < SETTING_COUNT; i++)
        failure_append(f, "%s %s", i ? "," : "", table[i].name);
    return f->status;
}
