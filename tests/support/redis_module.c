/* Stand-ins for Redis modules that the sandbox's packages lack. Each keeps its data where the real one does, and
 * answers the few commands that the operator sends. They search and compute nothing.
 *
 *   -DSEARCH  index names outside keys: FT.CREATE NAME, FT._LIST. Atomic migration sends them ahead of the keys.
 *   -DSERIES  keys whose rule is in an RDB but not in a DUMP: TS.CREATE KEY, TS.CREATERULE KEY, TS.INFO KEY.
 *   neither   a module unknown to the operator, which writes its record even when it is empty: NOTE.ADD NAME.
 */
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define API(X) \
    X(void, SetModuleAttribs, void *, const char *, int, int) \
    X(int, CreateCommand, void *, const char *, void *, const char *, int, int, int) \
    X(void *, CreateDataType, void *, const char *, int, void *) \
    X(int, SubscribeToServerEvent, void *, Event, void *) \
    X(int, ClusterPropagateForSlotMigration, void *, const char *, const char *, ...) \
    X(int, ReplicateVerbatim, void *) \
    X(const char *, StringPtrLen, void *, size_t *) \
    X(int, ReplyWithSimpleString, void *, const char *) \
    X(int, ReplyWithArray, void *, long) \
    X(void, SaveUnsigned, void *, uint64_t) \
    X(uint64_t, LoadUnsigned, void *) \
    X(void, SaveStringBuffer, void *, const char *, size_t) \
    X(char *, LoadStringBuffer, void *, size_t *) \
    X(void *, OpenKey, void *, void *, int) \
    X(void, CloseKey, void *) \
    X(int, ModuleTypeSetValue, void *, void *, void *) \
    X(void *, ModuleTypeGetValue, void *) \
    X(void *, Calloc, size_t, size_t) \
    X(void, Free, void *)
#define DECLARE(result, name, ...) static result (*name)(__VA_ARGS__);
#define LOOK_UP(result, name, ...) look_up("RedisModule_" #name, &name);

typedef struct { uint64_t id, version; } Event;
API(DECLARE)

static struct {
    uint64_t version;
    void *rdb_load, *rdb_save, *aof_rewrite, *mem_usage, *digest, *free, *aux_load, *aux_save;
    int aux_save_triggers;
} methods = {.version = 2};

#ifdef SERIES
static void *type;
static int saving;

static void on_persistence(void *ctx, Event event, uint64_t step, void *data) { saving = step != 3 && step != 4; }
static void save(void *io, int *has_rule) { SaveUnsigned(io, saving && *has_rule); }

static void *load(void *io, int version) {
    int *has_rule = Calloc(1, sizeof(int));
    *has_rule = LoadUnsigned(io);
    return has_rule;
}

static int *series(void *ctx, void *name) {
    void *key = OpenKey(ctx, name, 1);
    int *has_rule = ModuleTypeGetValue(key);
    CloseKey(key);
    return has_rule;
}

static int create(void *ctx, void **argv, int argc) {
    void *key = OpenKey(ctx, argv[1], 3);
    ModuleTypeSetValue(key, type, Calloc(1, sizeof(int)));
    CloseKey(key);
    ReplicateVerbatim(ctx);
    return ReplyWithSimpleString(ctx, "OK");
}

static int create_rule(void *ctx, void **argv, int argc) {
    *series(ctx, argv[1]) = 1;
    ReplicateVerbatim(ctx);
    return ReplyWithSimpleString(ctx, "OK");
}

static int info(void *ctx, void **argv, int argc) {
    int has_rule = *series(ctx, argv[1]);
    ReplyWithArray(ctx, 2);
    ReplyWithSimpleString(ctx, "rules");
    ReplyWithArray(ctx, has_rule);
    return has_rule ? ReplyWithSimpleString(ctx, "a rule") : 0;
}

static void set_up(void *ctx) {
    SetModuleAttribs(ctx, "timeseries", 1, 1);
    methods.rdb_load = load, methods.rdb_save = save, methods.free = Free;
    type = CreateDataType(ctx, "TSDB-TYPE", 1, &methods);
    SubscribeToServerEvent(ctx, (Event){1, 1}, on_persistence);
    CreateCommand(ctx, "TS.CREATE", create, "write", 1, 1, 1);
    CreateCommand(ctx, "TS.CREATERULE", create_rule, "write", 1, 1, 1);
    CreateCommand(ctx, "TS.INFO", info, "readonly", 1, 1, 1);
}
#else
static char name[64]; /* There is room for one. */

static void save(void *io, int when) { SaveStringBuffer(io, name, sizeof name); }

static int load(void *io, int version, int when) {
    char *saved = LoadStringBuffer(io, NULL);
    memcpy(name, saved, sizeof name);
    Free(saved);
    return 0;
}

static int add(void *ctx, void **argv, int argc) {
    strncpy(name, StringPtrLen(argv[1], NULL), sizeof name - 1);
    ReplicateVerbatim(ctx);
    return ReplyWithSimpleString(ctx, "OK");
}

static int list(void *ctx, void **argv, int argc) {
    ReplyWithArray(ctx, *name != 0);
    return *name ? ReplyWithSimpleString(ctx, name) : 0;
}

static void on_migration(void *ctx, Event event, uint64_t step, void *data) {
    if (step == 6 && *name) ClusterPropagateForSlotMigration(ctx, "FT.CREATE", "c", name);
}

static void set_up(void *ctx) {
    methods.aux_load = load, methods.aux_save = save;
#ifdef SEARCH
    SetModuleAttribs(ctx, "search", 1, 1);
    methods.aux_save_triggers = 1; /* before the keys */
    CreateDataType(ctx, "ft_index0", 1, &methods);
    CreateCommand(ctx, "FT.CREATE", add, "write", 0, 0, 0);
    CreateCommand(ctx, "FT._LIST", list, "readonly", 0, 0, 0);
    if (ClusterPropagateForSlotMigration) SubscribeToServerEvent(ctx, (Event){18, 1}, on_migration);
#else
    SetModuleAttribs(ctx, "notes", 1, 1);
    methods.aux_save_triggers = 2; /* after the keys */
    CreateDataType(ctx, "notes-aux", 1, &methods);
    CreateCommand(ctx, "NOTE.ADD", add, "write", 0, 0, 0);
#endif
}
#endif

int RedisModule_OnLoad(void *ctx, void **argv, int argc) {
    int (*look_up)(const char *, void *) = *(void **)ctx;
    API(LOOK_UP)
    set_up(ctx);
    return 0;
}
