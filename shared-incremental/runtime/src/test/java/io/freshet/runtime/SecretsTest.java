package io.freshet.runtime;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.freshet.runtime.definition.SinkDefinition;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SecretsTest extends OneProcess {
    private static final String PASSWORD = "it's-hush-1";
    private static final String LITERAL = "'it''s-hush-1'";
    private static final String OTHER_KEY = Base64.getEncoder().encodeToString(new byte[32]);

    @BeforeEach
    void createTable() {
        run("CREATE TABLE t (id INT PRIMARY KEY)", "INSERT INTO t VALUES (1)");
    }

    @Test
    void aPasswordReachesItsCatalogAndNoFileOrListing() throws IOException {
        run(
                "CREATE SECRET named WITH (backend = 'meta') AS 'hush-2'",
                connection("c", "SECRET named"),
                sinkWith("a", LITERAL),
                sinkWith("b", "hush3"),
                "FLUSH");
        restart();
        run("INSERT INTO t VALUES (2)", "FLUSH");

        assertThat(passwordsUsed()).contains(PASSWORD, "hush3");
        assertThat(node.query("SHOW SECRETS")).containsExactly("named");
        assertThat(node.query("SHOW CREATE CONNECTION c").get(0)).contains("SECRET named");
        assertThat(node.query("SHOW CREATE SINK a").get(0)).contains("s3.secret.key = '[hidden]'", "warehouse.path");
        for (String listing : List.of(
                "SHOW CREATE SINK a",
                "SHOW CREATE SINK b",
                "SHOW CREATE SECRET named",
                "SELECT * FROM system.relations",
                "EXPLAIN " + sinkWith("e", "SECRET named"))) {
            assertThat(node.query(listing).toString()).doesNotContain("hush");
        }
        assertThat(node.freshet().definitions().toString()).doesNotContain("hush");
        Map<Path, String> files = contents();
        assertThat(files.values()).anyMatch(text -> text.contains("CREATE SINK a"));
        files.forEach(
                (file, text) -> assertThat(text.contains("hush")).as("%s", file).isFalse());
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(key())))
                .isEqualTo("rw-------");
    }

    @Test
    void alteringASecretReachesAllThatUseItWhileTheyRun() {
        run(
                "CREATE SECRET s AS 'old'",
                connection("c", "SECRET s"),
                sink("a", "TABLE t", "type = 'upsert', connection = c"));
        assertThat(passwordsUsed()).containsExactly("old");

        run("ALTER SECRET s AS 'new'", "INSERT INTO t VALUES (2)", "FLUSH");

        assertThat(passwordsUsed()).containsExactly("old", "new");
        assertThat(Rows.of(node.freshet()
                        .table(node.freshet()
                                .definitions()
                                .ofType(SinkDefinition.class)
                                .get(0))))
                .containsExactly("1", "2");
        assertRefused("DROP SECRET s", "connection \"c\"");
        run("CREATE SECRET other AS 'newer'", "ALTER CONNECTION c SET (s3.secret.key = SECRET other)", "DROP SECRET s");
        assertThat(node.query("SHOW CREATE CONNECTION c").get(0)).contains("SECRET public.other");
        assertRefused("DROP SECRET other", "connection \"c\"");
    }

    @Test
    void aVariableIsReadByEachProcessThatIsAllowedIt() throws IOException {
        world.environment.putAll(Map.of("APP_KEY", "hush-1", "APP_ID", "me", "OTHER", "x"));
        assertRefused("CREATE SECRET s WITH (backend = 'env') AS 'APP_KEY'", "secret.variables", "none");
        restartWith("secret.variables", "APP_*, FRESHET_*");
        assertRefused("CREATE SECRET s WITH (backend = 'env') AS 'OTHER'", "APP_*");
        assertRefused("CREATE SECRET s WITH (backend = 'env') AS 'FRESHET_SECRET_KEY'", "secret.variables");
        run(
                "CREATE SECRET s WITH (backend = 'env') AS 'APP_KEY'",
                "CREATE SECRET id WITH (backend = 'env') AS 'APP_ID'",
                sinkWith("a", "SECRET s").replace("'me'", "SECRET id"));
        assertThat(passwordsUsed()).containsExactly("hush-1");
        assertThat(key()).doesNotExist();
        assertThat(contents().values()).noneMatch(text -> text.contains("hush"));

        restart();
        assertRefused("FLUSH", "APP_", "does not allow");
        world.environment.remove("APP_KEY");
        restartWith("secret.variables", "APP_*");
        assertRefused("FLUSH", "APP_KEY", "is not set");
        world.environment.put("APP_KEY", "hush-2");
        restartWith("secret.variables", "APP_*");
        run("FLUSH");
        assertThat(passwordsUsed()).containsExactly("hush-2");
    }

    @Test
    void withoutTheKeyOnlyWhatNeedsAPasswordStops() throws IOException {
        run(sinkWith("a", LITERAL), "CREATE MATERIALIZED VIEW v AS SELECT count(*) FROM t");
        String original = Files.readString(key());
        Files.delete(key());
        restart();

        run("INSERT INTO t VALUES (2)");
        assertThat(rows("v")).containsExactly("2");
        assertRefused("FLUSH", "sink \"a\"", "is encrypted with key", "there is no key in " + key());
        assertRefused("CREATE SECRET s AS 'x'", "others are encrypted with key");
        assertThat(key()).doesNotExist();
        Files.writeString(key(), OTHER_KEY);
        assertRefused("CREATE SECRET s AS 'x'", key() + " holds key");
        Files.writeString(key(), "hush");
        assertThatThrownBy(() -> run("CREATE SECRET s AS 'x'"))
                .hasMessageContaining("32 bytes in Base64")
                .hasMessageNotContaining("hush");

        Files.writeString(key(), OTHER_KEY + "\n" + original);
        world.run(31_000);
        run("FLUSH", "CREATE SECRET s AS 'x'");
        assertThat(passwordsUsed()).containsExactly(PASSWORD);
    }

    @Test
    void aLostKeyIsGivenUpByName() throws IOException {
        run(sinkWith("a", LITERAL));
        String sealed = node.freshet()
                .definitions()
                .find("public", "a")
                .orElseThrow()
                .header()
                .options()
                .get("s3.secret.key");
        Files.writeString(key(), OTHER_KEY + "\nlost " + sealed.split(" ")[1]);
        restart();

        run("ALTER SINK a SET (s3.access.key = 'me', s3.secret.key = 'again')", "INSERT INTO t VALUES (2)", "FLUSH");

        assertThat(passwordsUsed()).containsExactly("again");
    }

    @Test
    void hostsOfASharedCatalogShareAKeyThatIsInNoHome(@TempDir Path elsewhere) throws IOException {
        String[] shared = {"warehouse.path", elsewhere.resolve("shared").toString(), "maintain", "true"};
        world = new World(elsewhere.resolve("first"), 1);
        world.environment.put("XDG_CONFIG_HOME", elsewhere.toString());
        node.close();
        node = world.start(shared);
        Path key = elsewhere.resolve("freshet/secret.key");
        assertThat(node.execute("CREATE SECRET s AS " + LITERAL).notices())
                .singleElement()
                .asString()
                .contains(key.toString());
        node.close();

        world = new World(elsewhere.resolve("second"), 1);
        node = world.start(shared);
        assertRefused(connection("c", "SECRET s"), "there is no key in", "FRESHET_SECRET_KEY");
        world.environment.put("FRESHET_SECRET_KEY", Files.readString(key));
        run(connection("c", "SECRET s"));
        assertThat(passwordsUsed()).containsExactly(PASSWORD);
    }

    @Test
    void mistakesAreRefused() {
        run("CREATE SECRET s AS 'x'");
        assertRefused(connection("c", "SECRET z"), "secret \"z\" does not exist");
        assertRefused(connection("c", "SECRET t"), "is a table, not a secret");
        assertRefused("CREATE CONNECTION c WITH (type = 'iceberg', warehouse.path = SECRET s)", "cannot be a secret");
        assertRefused(connection("c", "'\0env PATH'"), "NUL");
        assertRefused("CREATE SECRET v WITH (backend = 'vault') AS 'x'", "meta, env");
        assertRefused("SELECT * FROM s", "does not exist");
        assertThatThrownBy(() -> run("CREATE SECRET v AS hush"))
                .hasMessageContaining("single quotes")
                .hasMessageNotContaining("hush");
        assertThatThrownBy(
                        () -> run(
                                "CREATE CONNECTION c WITH (type = 'iceberg', catalog.uri = 'http://127.0.0.1:1', catalog.oauth2_server_uri = 'http://me:hush@127.0.0.1:1')"))
                .hasMessageContaining("no user or password")
                .hasMessageNotContaining("hush");
        run("DROP SECRET s");
        restartWith("secret.key.file", "warehouse/key");
        assertRefused("CREATE SECRET s AS 'x'", "inside the warehouse");
        restartWith("secret.key.file", "unmounted/key");
        assertRefused("CREATE SECRET s AS 'x'", "there is no key in " + home.resolve("unmounted/key"));
    }

    private void restartWith(String... settings) {
        node.close();
        node = world.start(settings);
    }

    private Path key() {
        return home.resolve("secret.key");
    }

    private String catalog(String password) {
        return "warehouse.path = '%s', s3.access.key = 'me', s3.secret.key = %s"
                .formatted(home.resolve("lake"), password);
    }

    private String connection(String name, String password) {
        return "CREATE CONNECTION " + name + " WITH (type = 'iceberg', " + catalog(password) + ")";
    }

    private String sinkWith(String name, String password) {
        return sink(name, "SELECT * FROM t", "type = 'upsert', " + catalog(password));
    }

    private List<String> passwordsUsed() {
        return node.opened.stream()
                .flatMap(catalog -> Stream.ofNullable(catalog.properties().get("s3.secret-access-key")))
                .distinct()
                .toList();
    }

    private Map<Path, String> contents() throws IOException {
        Map<Path, String> contents = new HashMap<>();
        try (Stream<Path> files = Files.walk(home)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                try (InputStream raw = Files.newInputStream(file);
                        InputStream input = file.toString().endsWith(".gz") ? new GZIPInputStream(raw) : raw) {
                    contents.put(file, new String(input.readAllBytes(), ISO_8859_1));
                }
            }
        }
        return contents;
    }
}
