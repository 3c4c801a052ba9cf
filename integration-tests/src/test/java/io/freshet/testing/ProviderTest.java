package io.freshet.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.opentest4j.TestAbortedException;

class ProviderTest {
    private static final Callable<String> MISSING = () -> {
        throw new MissingServiceException("install it");
    };

    @Test
    void prefersTheLocalBinaryAndStartsItOnce() {
        AtomicInteger starts = new AtomicInteger();
        Provider<String> provider = provider(Map.of(), true, () -> "local " + starts.incrementAndGet());
        assertThat(List.of(provider.get(), provider.get())).containsOnly("local 1");
    }

    @Test
    void usesAContainerWhenAskedOrWhenTheBinaryIsMissing() {
        assertThat(provider(Map.of("FRESHET_TEST_SERVICES", "docker"), true, () -> "local")
                        .get())
                .isEqualTo("container");
        assertThat(provider(Map.of(), true, MISSING).get()).isEqualTo("container");
        assertThatThrownBy(provider(Map.of("FRESHET_TEST_SERVICES", "local"), true, MISSING)::get)
                .isInstanceOf(TestAbortedException.class);
    }

    @Test
    void aMissingServiceSkipsTheTestButFailsItInCi() {
        String line = "Thing is missing: install it; or start a Docker engine";
        assertThatThrownBy(provider(Map.of(), false, MISSING)::get)
                .isInstanceOf(TestAbortedException.class)
                .hasMessage(line);
        assertThatThrownBy(provider(Map.of("CI", "true"), false, MISSING)::get)
                .isInstanceOf(AssertionError.class)
                .hasMessage(line);
    }

    @Test
    void aBrokenServiceOrAnUnknownModeFailsTheTest() {
        Callable<String> broken = () -> {
            throw new IOException("disk full");
        };
        assertThatThrownBy(provider(Map.of(), true, broken)::get)
                .isInstanceOf(AssertionError.class)
                .hasMessageContaining("disk full");
        assertThatThrownBy(provider(Map.of("FRESHET_TEST_SERVICES", "doker"), true, MISSING)::get)
                .isInstanceOf(AssertionError.class)
                .hasMessageContaining("must be local or docker");
    }

    private static Provider<String> provider(Map<String, String> environment, boolean docker, Callable<String> local) {
        return new Provider<>("Thing", new Provider.Policy(environment, () -> docker), local, () -> "container");
    }
}
