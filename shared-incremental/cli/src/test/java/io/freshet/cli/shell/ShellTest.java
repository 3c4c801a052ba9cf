package io.freshet.cli.shell;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.cli.Invocation;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ShellTest {
    private static final String AWKWARD =
            "SELECT 12 AS n, 'a,\"b\"' AS text, '' AS empty, CAST(NULL AS INT) AS nothing";

    @TempDir
    Path folder;

    @Test
    void exampleFollowsItsChanges() {
        Invocation run = sql("", "--format", "csv", "-f", "../../examples/orders.sql");
        assertThat(run.status()).as(run.err()).isZero();
        assertThat(run.out()).isEqualTo("""
                country,order_count,total
                Chile,2,39.50
                Kenya,1,80.00
                country,order_count,total
                Kenya,2,39.50
                """);
    }

    @Test
    void tableAlignsNumbersRight() {
        assertThat(sql("", "-e", AWKWARD).out()).isEqualTo("""
                  n | text  | empty | nothing
                ----+-------+-------+---------
                 12 | a,"b" |       |    NULL
                (1 row)
                """);
    }

    @Test
    void tableMeasuresWideCharactersAndEscapesControlOnes() {
        assertThat(sql("", "-e", "SELECT '日本' AS a, 'x\ny\033' AS b").out()).isEqualTo("""
                 a    | b
                ------+----------
                 日本 | x\\ny\\x1b
                (1 row)
                """);
    }

    @Test
    void csvTellsNullFromEmptyText() {
        assertThat(sql("", "--format", "csv", "-e", AWKWARD).out())
                .isEqualTo("n,text,empty,nothing\n12,\"a,\"\"b\"\"\",\"\",\n");
    }

    @Test
    void protocolAnswersEachStatementInOneLineAndOutlivesErrors() {
        Invocation run = sql("""
                SELECT CAST(3 AS BIGINT) AS n;;
                -- Not counted; nor is this a statement.
                SELECT 1,
                  nme;
                SELECT CAST(NULL AS BIGINT) AS n""", "--format", "json");
        assertThat(run.status()).isZero();
        assertThat(run.out().lines())
                .satisfiesExactly(
                        line -> assertThat(line)
                                .isEqualTo(
                                        "{\"columns\":[{\"name\":\"n\",\"type\":\"BIGINT\"}],\"rows\":[[\"3\"]],\"notices\":[]}"),
                        line -> assertThat(line)
                                .startsWith("{\"error\":\"line 2, column 3: ")
                                .contains("nme"),
                        line -> assertThat(line).contains("\"rows\":[[null]]"));
    }

    @Test
    void bytesThatAreNotUtf8FailOnlyTheirStatement() {
        byte[] input = "SELECT 'café'; SELECT 'tea';".getBytes(StandardCharsets.ISO_8859_1);
        assertThat(Invocation.withInput(input, "sql", "--home", home(), "--format", "json")
                        .out()
                        .lines())
                .satisfiesExactly(
                        line -> assertThat(line).startsWith("{\"error\":").contains("not valid Unicode"),
                        line -> assertThat(line).contains("[[\"tea\"]]"));
    }

    @Test
    void fileStopsAtItsFirstErrorAndCountsLinesFromItsStart() throws IOException {
        Path file =
                Files.writeString(folder.resolve("a.sql"), "\uFEFFSELECT 1 AS a;\r\n\r\nSELECT nme;\r\nSELECT 2 AS b;");
        Invocation run = sql("", "--format", "csv", "-f", file.toString(), "-e", "SELECT 3 AS c");
        assertThat(run.status()).isEqualTo(1);
        assertThat(run.out()).isEqualTo("a\n1\n");
        assertThat(run.err()).startsWith("error: line 3, column 8: ");
    }

    @Test
    void scriptsRunInTheOrderGiven() throws IOException {
        Path file = Files.writeString(folder.resolve("b.sql"), "SELECT 2 AS b");
        assertThat(sql(
                                "SELECT 0;",
                                "--format",
                                "csv",
                                "-e",
                                "SELECT 1 AS a",
                                "-f",
                                file.toString(),
                                "-e",
                                "SELECT 3 AS c; SELECT 4 AS d")
                        .out())
                .isEqualTo("a\n1\nb\n2\nc\n3\nd\n4\n");
    }

    @Test
    void missingFileIsFoundBeforeAnythingRuns() {
        Path missing = folder.resolve("missing.sql");
        assertThat(sql("", "-e", "CREATE TABLE t (a INT)", "-f", missing.toString()))
                .isEqualTo(new Invocation(1, "", "error: cannot read " + missing + ": no such file\n"));
        assertThat(folder).isEmptyDirectory();
    }

    @Test
    void pipedScriptStopsAtItsFirstError() {
        Invocation run = sql("SELEC 1; SELECT 2;");
        assertThat(run.status()).isEqualTo(1);
        assertThat(run.out()).isEmpty();
    }

    private Invocation sql(String input, String... options) {
        String[] arguments = Stream.concat(Stream.of("sql", "--home", home()), Stream.of(options))
                .toArray(String[]::new);
        return Invocation.withInput(input.getBytes(UTF_8), arguments);
    }

    private String home() {
        return folder.resolve("my home").toString();
    }
}
