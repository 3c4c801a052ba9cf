package io.freshet.engine.expression;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class KnownResultsTest {
    private final KnownResults known = new KnownResults();
    private final List<String> computed = new ArrayList<>();

    @Test
    void aTextThatRecursIsComputedOnceEvenIfItGivesNull() {
        assertThat(List.of("ab", "", "ab", "", "abc").stream().map(this::length))
                .containsExactly(2, null, 2, null, 3);
        assertThat(computed).containsExactly("ab", "", "abc");
    }

    @Test
    void textsThatNeverRecurAreNotKept() {
        for (int number = 0; number < 100; number++) {
            length("x".repeat(100_000 + number));
        }
        computed.clear();

        assertThat(List.of(length("ab"), length("ab"))).containsExactly(2, 2);
        assertThat(computed).containsExactly("ab", "ab");
    }

    private Object length(String text) {
        return known.get(text, unknown -> {
            computed.add(unknown);
            return unknown.isEmpty() ? null : unknown.length();
        });
    }
}
