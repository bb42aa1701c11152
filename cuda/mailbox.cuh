// Numbers passed again and again through one place, between the thread blocks of one launch.
//
// Each 4 bytes travel in one word with the number of their message, so a reader needs no barrier:
// it waits for the words themselves. Mailboxes start as zeros, and messages count from 1.
#pragma once

#include "scalar.cuh"

template <class T> struct alignas(sizeof(T) == 4 ? 8 : 16) mailbox {
    static constexpr int WORDS = sizeof(T) / 4;
    uint64_t words[WORDS];

    DEVICE void send(T x, unsigned message) {
        unsigned parts[WORDS];
        memcpy(parts, &x, sizeof x);
        auto word = [&](int i) { return uint64_t(message) << 32 | parts[i]; };
        if constexpr (WORDS == 1)
            asm volatile("st.relaxed.gpu.global.b64 [%0], %1;" ::"l"(words), "l"(word(0))
                         : "memory");
#pragma unroll
        for (int i = 0; i + 1 < WORDS; i += 2)
            asm volatile("st.relaxed.gpu.global.v2.b64 [%0], {%1, %2};" ::"l"(words + i),
                         "l"(word(i)), "l"(word(i + 1))
                         : "memory");
    }

    DEVICE T receive(unsigned message) const {
        for (;;) {
            uint64_t seen[WORDS];
            if constexpr (WORDS == 1)
                asm volatile("ld.relaxed.gpu.global.b64 %0, [%1];"
                             : "=l"(seen[0])
                             : "l"(words)
                             : "memory");
#pragma unroll
            for (int i = 0; i + 1 < WORDS; i += 2)
                asm volatile("ld.relaxed.gpu.global.v2.b64 {%0, %1}, [%2];"
                             : "=l"(seen[i]), "=l"(seen[i + 1])
                             : "l"(words + i)
                             : "memory");
            unsigned parts[WORDS], wrong = 0;
#pragma unroll
            for (int i = 0; i < WORDS; i++) {
                parts[i] = unsigned(seen[i]);
                wrong |= unsigned(seen[i] >> 32) ^ message;
            }
            T x;
            memcpy(&x, parts, sizeof x);
            if (!wrong)
                return x;
        }
    }
};
