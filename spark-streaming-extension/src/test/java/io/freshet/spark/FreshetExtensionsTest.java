package io.freshet.spark;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FreshetExtensionsTest {
    @ParameterizedTest
    @ValueSource(strings = {"3.4.4", "4.0.1", "4.10.0"})
    void anotherSparkIsRefusedByName(String version) {
        assertThatThrownBy(() -> FreshetExtensions.checkVersion(version))
                .hasMessageContainingAll("3.5 and 4.1", version);
    }

    @ParameterizedTest
    @ValueSource(strings = {"3.5.5", "3.5.2-amzn-1", "4.1.2"})
    void anyBuildOfASupportedSparkIsAccepted(String version) {
        assertThatCode(() -> FreshetExtensions.checkVersion(version)).doesNotThrowAnyException();
    }
}
