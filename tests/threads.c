// Emits every entry point of a module for every target, from many threads at once, and checks that
// they all get the same code. test_platforms.py runs it under ThreadSanitizer.
#include <pthread.h>
#include <stdio.h>
#include <umber.h>

enum { THREAD_COUNT = 8 };

static UmberModule *module;

static void *emit_everything(void *result) {
    uint64_t *digest = result;
    UmberEntryPoints entries = umber_module_entry_points(module);
    for (size_t i = 0; i < entries.count; i++) {
        for (UmberTarget target = UMBER_DXIL; target <= UMBER_WGSL; target++) {
            UmberEmitOptions options = {.entry_point = entries.items[i].name,
                                        .target = target,
                                        .runtime = UMBER_RUNTIME_WGPU,
                                        .share_calls = UMBER_SHARE_ALWAYS};
            UmberOutput *output;
            if (umber_emit(module, &options, &output) != UMBER_OK) return "an emit failed";
            UmberBytes code = umber_output_code(output);
            for (size_t at = 0; at < code.size; at++)
                *digest = *digest * 31 + ((const uint8_t *)code.data)[at];
            umber_output_free(output);
        }
    }
    return NULL;
}

int main(void) {
    static char source[1 << 20];
    size_t size = fread(source, 1, sizeof source, stdin);
    if (umber_parse((UmberBytes){source, size}, NULL, &module) != UMBER_OK) return 1;

    pthread_t threads[THREAD_COUNT];
    uint64_t digests[THREAD_COUNT] = {0};
    for (int i = 0; i < THREAD_COUNT; i++)
        if (pthread_create(&threads[i], NULL, emit_everything, &digests[i]) != 0) return 1;
    int agreeing = 0;
    for (int i = 0; i < THREAD_COUNT; i++) {
        void *failure;
        pthread_join(threads[i], &failure);
        agreeing += !failure && digests[i] == digests[0] && digests[i] != 0;
    }
    umber_module_free(module);
    printf("%d agree\n", agreeing);
    return 0;
}
