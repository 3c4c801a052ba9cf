package io.freshet.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Assumptions;

/** A use case, which tests run with only its addresses and credentials changed. */
public record Article(String text) {
    /** It skips the test if the article is not beside the project. */
    public static Article read(String name) throws IOException {
        Path file = SparkInstallation.PROJECT
                .resolveSibling("shared")
                .resolve("use-cases")
                .resolve(name);
        Assumptions.assumeTrue(Files.exists(file), "The use cases are not here");
        return new Article(Files.readString(file));
    }

    public Article with(String old, Object replacement) {
        assertThat(text).contains(old);
        return new Article(text.replace(old, replacement.toString()));
    }

    public List<String> find(String pattern) {
        return Pattern.compile(pattern, Pattern.MULTILINE | Pattern.DOTALL)
                .matcher(text)
                .results()
                .map(MatchResult::group)
                .toList();
    }

    /** Those that create sources, views and sinks. */
    public String[] statements() {
        return find("^CREATE (SOURCE|MATERIALIZED|SINK) .*?(?=;$)").toArray(String[]::new);
    }
}
