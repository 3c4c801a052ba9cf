package io.freshet.spark;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;

/** The real {@code spark-sql}, driven through its console. */
final class SparkSql implements AutoCloseable {
    private static final String MARKER = "end of the answer";
    private static final String SUCCESS = "Time taken: ";

    private final SparkProcess process;

    SparkSql(ProcessBuilder command) throws IOException {
        process = new SparkProcess(command);
        answer("SELECT 1");
    }

    SparkProcess process() {
        return process;
    }

    /** Runs a statement that must succeed, and gives its rows with tabs between their values. */
    List<String> run(String statement) {
        List<String> answer = answer(statement);
        assertThat(answer)
                .as(statement)
                .last()
                .asString()
                .as("%s%n%s", statement, String.join("\n", answer))
                .startsWith(SUCCESS);
        return answer.subList(0, answer.size() - 1);
    }

    /** Runs a statement that must fail, and gives all that the user sees. */
    String error(String statement) {
        List<String> answer = answer(statement);
        assertThat(answer).as(statement).noneMatch(line -> line.startsWith(SUCCESS));
        return String.join("\n", answer);
    }

    /** Checks that a view holds what Spark itself returns for a query, in the same types, and gives the rows. */
    List<String> assertSame(String view, String query) {
        List<String> rows = run("SELECT * FROM " + view);
        assertThat(rows).as(query).containsExactlyInAnyOrderElementsOf(run(query));
        return rows;
    }

    List<String> typesOf(String query) {
        return run("DESCRIBE QUERY " + query).stream()
                .map(column -> column.split("\t")[1].strip())
                .toList();
    }

    private List<String> answer(String statement) {
        process.send(statement.replace('\n', ' ') + ";");
        process.send("SELECT '" + MARKER + "';");
        List<String> lines = process.readUntil(line -> line.endsWith("> " + MARKER) || line.equals(MARKER));
        process.readUntil(line -> line.startsWith(SUCCESS));
        return lines.stream()
                .map(line -> line.replaceFirst("^spark-sql[^>]*> ", ""))
                .toList();
    }

    @Override
    public void close() {
        process.close();
    }
}
