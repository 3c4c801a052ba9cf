package io.freshet.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LogisticsTest {
    @Test
    void theRecomputationAgreesWithDuckDbOnThePublishedJson(@TempDir Path folder) throws IOException, SQLException {
        Workload workload = new Logistics(0.002);
        Fingerprint actual = Fingerprint.EMPTY;
        try (Connection duck = DriverManager.getConnection("jdbc:duckdb:");
                Statement statement = duck.createStatement()) {
            for (Topic topic : workload.topics()) {
                Path file = folder.resolve(topic.name() + ".json");
                try (OutputStream out = Files.newOutputStream(file)) {
                    for (int i = 0; i < topic.size(); i++) {
                        out.write(topic.json(i));
                        out.write('\n');
                    }
                }
                String columns = topic.schema().fields().stream()
                        .map(column -> "%s: '%s'".formatted(column.name(), column.type()))
                        .collect(Collectors.joining(", "));
                statement.execute("CREATE TABLE %s AS FROM read_json('%s', columns = {%s})"
                        .formatted(topic.name(), file, columns));
            }
            ResultSet rows = statement.executeQuery(workload.query());
            while (rows.next()) {
                List<Object> row = new ArrayList<>();
                for (int column = 1; column <= rows.getMetaData().getColumnCount(); column++) {
                    row.add(rows.getObject(column));
                }
                actual = actual.with(row);
            }
        }
        assertThat(actual.rows()).isEqualTo(2 * 570);
        assertThat(workload.expected()).isEqualTo(actual);
    }

    @Test
    void aFingerprintIgnoresOrderButNotWhichRowHoldsAValue() {
        Fingerprint rows = Fingerprint.EMPTY.with(List.of(1, "a")).with(List.of(2, "b"));
        assertThat(Fingerprint.EMPTY.with(List.of(2, "b")).with(List.of(1, "a")))
                .isEqualTo(rows);
        assertThat(Fingerprint.EMPTY.with(List.of(1, "b")).with(List.of(2, "a")))
                .isNotEqualTo(rows);
    }
}
