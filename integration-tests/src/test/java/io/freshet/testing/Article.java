package io.freshet.testing;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Joiner;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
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

    /** The same, with its Kafka, its REST catalog and the given warehouse replaced by the shared services. */
    public Article onRestCatalog(String warehouse) {
        return with(
                        "s3.region       = 'us-east-1'",
                        Joiner.on("', ")
                                        .withKeyValueSeparator(" = '")
                                        .join(Services.s3().options()) + "'")
                .with("kafka:9092", Services.kafka().address())
                .with("http://iceberg-catalog:8181", Services.restCatalog().uri())
                .with(warehouse, Services.restCatalog().warehouse());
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

    /** Also those that show, alter and drop. Where it leaves a query out, the last one for that name stands in. */
    public List<String> script() {
        List<String> script = new ArrayList<>();
        for (String statement : find("^(CREATE|SHOW|ALTER|DROP) .*?(?=;$)")) {
            String start = statement.replaceFirst(" \\.\\.\\.$", "");
            script.add(
                    start.equals(statement)
                            ? statement
                            : Iterables.find(Lists.reverse(script), earlier -> earlier.startsWith(start)));
        }
        return script;
    }
}
