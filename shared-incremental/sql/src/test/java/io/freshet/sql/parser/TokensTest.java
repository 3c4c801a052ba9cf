package io.freshet.sql.parser;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class TokensTest {
    @Test
    void aStatementTooLargeToParseIsRefusedBeforeItsTokensFillTheHeap() {
        String text = ",".repeat((int) (Runtime.getRuntime().maxMemory() / 400));
        assertThatThrownBy(() -> new Tokens(text)).hasMessageContaining("tokens that a heap of");
    }
}
