package io.freshet.lakehouse;

import io.freshet.testing.Services;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Assumptions;

/** The SQL in an article that is kept outside this repository. */
final class Article {
    private static final Path FOLDER = Path.of("..", "..", "shared", "use-cases");
    private static final Pattern STATEMENT =
            Pattern.compile("(?ms)^((?:CREATE|ALTER|DROP) (?:SOURCE|SINK|MAT).*?|SHOW SINKS);");

    private Article() {}

    /** Its statements, with some addresses changed, and sinks sent to a catalog and a store. It skips the test if it is absent. */
    static List<String> statements(String name, String catalogUri, String s3Endpoint, Map<String, String> addresses)
            throws IOException {
        Assumptions.assumeTrue(Files.isDirectory(FOLDER), "The articles are not here");
        Map<String, String> s3 = Services.s3().options();
        String text = Files.readString(FOLDER.resolve(name))
                .replace("kafka:9092", Services.kafka().address())
                .replace("http://iceberg-catalog:8181", catalogUri)
                .replaceAll("s3://[^']+", Services.restCatalog().warehouse())
                .replace(
                        "s3.region ",
                        "s3.endpoint = '%s', s3.access.key = '%s', s3.secret.key = '%s', s3.region "
                                .formatted(s3Endpoint, s3.get("s3.access.key"), s3.get("s3.secret.key")));
        for (Map.Entry<String, String> address : addresses.entrySet()) {
            text = text.replace("'" + address.getKey() + "'", "'" + address.getValue() + "'");
        }
        return STATEMENT.matcher(text).results().map(match -> match.group(1)).toList();
    }
}
