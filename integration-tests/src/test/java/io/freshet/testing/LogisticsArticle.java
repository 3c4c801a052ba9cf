package io.freshet.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Assumptions;

/** The statements and events of the logistics article, on topics of their own. A test is skipped if they are not here. */
public final class LogisticsArticle {
    private static final Path SHARED = SparkInstallation.PROJECT.resolveSibling("shared");
    private static final Pattern STATEMENT = Pattern.compile("(?ms)^(CREATE|SET|INSERT|SELECT) .*?(?=;$)");
    private static final Pattern SOURCE =
            Pattern.compile("(?s)CREATE SOURCE (\\w+) \\((.*?)\\) WITH.*topic = '(\\w+)'");

    private final String run = Services.uniqueName();
    private final List<String> statements;

    public LogisticsArticle() throws IOException {
        Assumptions.assumeTrue(Files.isDirectory(SHARED), "The use cases are not here");
        String article = Files.readString(SHARED.resolve("use-cases/logistics.txt"));
        statements = STATEMENT
                .matcher(article.substring(0, article.indexOf("Step 5:")))
                .results()
                .map(MatchResult::group)
                .toList();
        assertThat(statements).hasSize(16);
    }

    public List<String> statements() {
        return statements;
    }

    public String queryOf(String view) {
        String opening = "CREATE MATERIALIZED VIEW " + view + " AS";
        return statements.stream()
                .filter(text -> text.startsWith(opening))
                .findFirst()
                .orElseThrow()
                .substring(opening.length());
    }

    /** A statement with our broker, our topics and these options of the catalog. */
    public String addressed(String statement, Map<String, String> catalog) {
        String text = statement
                .replace("message_queue:29092", Services.kafka().address())
                .replace("topic = '", "topic = '" + run);
        for (Map.Entry<String, String> option : catalog.entrySet()) {
            text = text.replaceAll(
                    Pattern.quote(option.getKey()) + " = '.*'", option.getKey() + " = '" + option.getValue() + "'");
        }
        return text;
    }

    /** Each source's name, columns and topic, as groups 1 to 3. */
    public List<MatchResult> sources() {
        return statements.stream()
                .flatMap(statement -> SOURCE.matcher(statement).results())
                .toList();
    }

    public static Path file(String topic) {
        return SHARED.resolve("acceptance/data/logistics/" + topic + ".jsonl.gz");
    }

    public static List<String> events(String topic) throws IOException {
        try (InputStream input = new GZIPInputStream(Files.newInputStream(file(topic)))) {
            return new String(input.readAllBytes(), UTF_8).lines().toList();
        }
    }

    public void publish(boolean firstHalf) throws IOException {
        for (MatchResult source : sources()) {
            List<String> all = events(source.group(3));
            Services.kafka()
                    .send(
                            run + source.group(3),
                            firstHalf ? all.subList(0, all.size() / 2) : all.subList(all.size() / 2, all.size()));
        }
    }
}
