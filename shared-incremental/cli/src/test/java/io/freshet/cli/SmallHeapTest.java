package io.freshet.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** One shell with a small heap meets input far past each limit, which it could not hold as a tree or, often, at all. */
@Execution(ExecutionMode.CONCURRENT)
class SmallHeapTest {
    private static final int MEBIBYTE = 1 << 20;

    @TempDir
    Path folder;

    /** A statement that starts so, goes on with many of one piece, and gets an answer with this in it. */
    private record Case(String start, String piece, int mebibytes, String end, String answer) {
        Case(String statement, String answer) {
            this(statement, " ", 0, "", answer);
        }

        void writeTo(Writer out) throws IOException {
            out.write(start);
            String block = piece.repeat(MEBIBYTE / piece.getBytes(UTF_8).length);
            for (int count = 0; count < mebibytes; count++) {
                out.write(block);
            }
            out.write(end);
        }
    }

    @Test
    void eachLimitIsRefusedByNameAndTheShellGoesOn() throws IOException, InterruptedException {
        Path messages = write(
                "messages.jsonl",
                "\n",
                List.of(
                        new Case("{\"k\": 1, \"x\": \"", "x", 200, "\"}", ""),
                        new Case("{\"k\": 2, \"x\": ", "[", 4, "", ""),
                        new Case("{\"k\": 3}", "")));
        List<Case> cases = List.of(
                new Case("CREATE TABLE t (k INT)", "\"rows\""),
                new Case("SELECT '", "€", 51, "'", "16 MiB"),
                new Case("SELECT ", "(", 4, "", "200 levels of nesting"),
                new Case("SELECT 1", ",1", 4, "", "4,096 columns"),
                new Case("INSERT INTO t VALUES (1), (1", ",1", 4, ")", "4,096 columns"),
                new Case("SELECT 1 FROM t", ",t", 4, "", "64 inputs to a join"),
                new Case("SELECT 1 FROM t", " JOIN t USING (k)", 4, "", "64 inputs to a join"),
                new Case("SELECT 1 FROM t WHERE k IN (1", ",1", 4, ")", "tokens that a heap of"),
                new Case("INSERT INTO t VALUES (1)", ",(1)", 4, "", "tokens that a heap of"),
                new Case(
                        "CREATE SOURCE s (k INT) WITH (connector = 'file', path = '" + messages
                                + "') FORMAT PLAIN ENCODE JSON",
                        "\"rows\""),
                new Case("CREATE MATERIALIZED VIEW v AS SELECT k FROM s", "\"rows\""),
                new Case("SELECT reason FROM system.errors ORDER BY reason LIMIT 1", "16 MiB"),
                new Case("SELECT reason FROM system.errors ORDER BY reason DESC LIMIT 1", "200 levels of nesting"),
                new Case("SELECT k FROM v", "[[\"3\"]]"));
        Path answers = folder.resolve("answers");
        Process shell = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xmx192m",
                        "-XX:+UseSerialGC",
                        "-XX:TieredStopAtLevel=1",
                        "-XX:+ExitOnOutOfMemoryError",
                        "-cp",
                        System.getProperty("java.class.path"),
                        Main.class.getName(),
                        "sql",
                        "--home",
                        folder.resolve("home").toString(),
                        "--format",
                        "json")
                .redirectInput(write("script.sql", ";\n", cases).toFile())
                .redirectOutput(answers.toFile())
                .redirectError(folder.resolve("log").toFile())
                .start();
        try {
            assertThat(shell.waitFor(5, TimeUnit.MINUTES)).as("the shell ends").isTrue();
        } finally {
            shell.destroyForcibly();
        }

        assertThat(Files.readAllLines(answers))
                .zipSatisfy(
                        cases,
                        (answer, sent) -> assertThat(answer).as(sent.start()).contains(sent.answer()));
    }

    private Path write(String name, String separator, List<Case> cases) throws IOException {
        Path file = folder.resolve(name);
        try (Writer out = Files.newBufferedWriter(file)) {
            for (Case one : cases) {
                one.writeTo(out);
                out.write(separator);
            }
        }
        return file;
    }
}
