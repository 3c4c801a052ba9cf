package io.freshet.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BenchmarksTest {
    @ParameterizedTest
    @CsvSource({
        "logistic, there is no benchmark \"logistic\"",
        "--scale=0, --scale must be above 0",
        "--scale=NaN, --scale must be above 0",
        "--runs=0, --runs must be at least 1",
        "--heap=8, are in megabytes"
    })
    void aMistakeIsNamedBeforeAnythingRuns(String argument, String message) {
        StringWriter errors = new StringWriter();
        assertThat(Benchmarks.commandLine().setErr(new PrintWriter(errors)).execute(argument))
                .isEqualTo(2);
        assertThat(errors.toString()).contains(message);
    }
}
