package io.freshet.trino;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import io.freshet.testing.Services;
import io.freshet.testing.TrinoService;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Plays the logistics acceptance file from Trino alone: its statements through {@code execute}, and its queries as Trino's. */
@Order(2)
@Tag(Services.LONG)
class TrinoLogisticsIT extends InSchema {
    private static final Path ACCEPTANCE = Path.of("..", "..", "shared", "acceptance");
    private static final int FIRST_HALF = 1000;

    @Test
    void theUseCaseGivesPostgresAnswersAcrossAKill() throws IOException {
        Assumptions.assumeTrue(Files.isDirectory(ACCEPTANCE), "The acceptance files are not here");
        String text = Files.readString(ACCEPTANCE.resolve("cases/logistics.slt"))
                .replace("${RUN}", sql.schema())
                .replace("${KAFKA}", Services.kafka().address());
        int halves = 0;
        int queries = 0;
        for (String entry : Splitter.on("\n\n").trimResults().split(text)) {
            String body = entry.substring(entry.indexOf('\n') + 1);
            if (entry.startsWith("system")) {
                publish(halves++ == 0);
            } else if (entry.startsWith("statement")) {
                sql.run(sql.script(body));
                if (entry.startsWith("statement notice")) {
                    assertThat(sql.value("SELECT max_by(notice, number) FROM system.notices"))
                            .contains("sink");
                }
            } else if (entry.startsWith("query")) {
                List<String> parts = Splitter.on("\n----\n").splitToList(body);
                assertThat(sql.rows(parts.get(0)).stream().map(TrinoLogisticsIT::plain))
                        .containsExactlyElementsOf(parts.get(1)
                                .lines()
                                .map(TrinoLogisticsIT::plain)
                                .toList());
                queries++;
            } else if (entry.equals("crash")) {
                TrinoService.shared().killAndRestart();
            }
        }
        assertThat(queries).isGreaterThanOrEqualTo(8);
    }

    /** A row without the zeros and zone names in which the two engines' text differs. */
    private static String plain(String row) {
        return row.replaceAll("\\+00| UTC", "")
                .replaceAll("(\\.\\d*?)0+\\b", "$1")
                .replaceAll("\\.(?= |$)", "");
    }

    private void publish(boolean first) throws IOException {
        for (Path file : com.google.common.io.MoreFiles.listFiles(ACCEPTANCE.resolve("data/logistics"))) {
            String name = file.getFileName().toString();
            if (name.endsWith(".jsonl.gz")) {
                try (InputStream input = new GZIPInputStream(Files.newInputStream(file))) {
                    List<String> lines =
                            new String(input.readAllBytes(), UTF_8).lines().toList();
                    int middle = Math.min(FIRST_HALF, lines.size());
                    Services.kafka()
                            .send(
                                    sql.schema() + "." + name.replace(".jsonl.gz", ""),
                                    first ? lines.subList(0, middle) : lines.subList(middle, lines.size()));
                }
            }
        }
    }
}
