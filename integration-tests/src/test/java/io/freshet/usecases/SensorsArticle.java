package io.freshet.usecases;

import io.freshet.testing.Article;
import io.freshet.testing.Services;
import java.io.IOException;
import java.util.Map;

/** The sensors article on MinIO. Making it runs the Python that creates the table. */
public final class SensorsArticle {
    /** The article's one Python session is replayed in pieces, each of which finds the table through the last hint. */
    private static final String RESUME = """
            table = catalog.register_table("db.sensors_readings", "%s/db.db/sensors_readings/metadata/v%d.metadata.json")
            """;

    private final String bucket = Services.s3().createBucket();
    private final Article article;
    private final String setup;

    public SensorsArticle() throws IOException {
        Map<String, String> s3 = Services.s3().options();
        article = Article.read("sensors.txt")
                .with("s3://warehouse", bucket)
                .with(
                        "\"http://localhost:9000\"",
                        "\"%s\", \"s3.region\": \"%s\"".formatted(Services.s3().endpoint(), s3.get("s3.region")))
                .with("http://host.containers.internal:9000", Services.s3().endpoint())
                .with("key-id\": \"minioadmin", "key-id\": \"" + s3.get("s3.access.key"))
                .with("access.key = 'minioadmin", "access.key = '" + s3.get("s3.access.key"))
                .with("minioadmin", s3.get("s3.secret.key"))
                // PyIceberg added ".db" to a namespace's folder until version 0.10.
                .with("create_namespace(\"db\")", "create_namespace(\"db\", {\"location\": \"" + bucket + "/db.db\"})");
        setup = article.find("^from datetime.*?metadata\\(table, \"1\"\\)$").get(0);
        Services.python().run(setup);
    }

    public String[] statements() {
        return article.statements();
    }

    /** Runs the article's first or second append. */
    public void append(int number) {
        String session = setup.replaceFirst("(?ms)^table = .*?^\\)$", "").replaceFirst("\n.*\"1\"\\)$", "\n");
        String append = article.find("^data = .*?metadata\\(table, \"\\d\"\\)$").get(number - 1);
        Services.python().run(session + RESUME.formatted(bucket, number) + append);
    }
}
