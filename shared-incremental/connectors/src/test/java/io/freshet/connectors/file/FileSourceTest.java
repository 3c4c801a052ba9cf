package io.freshet.connectors.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Iterables;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.data.InputError;
import io.freshet.engine.data.LongColumn;
import io.freshet.engine.source.Source;
import io.freshet.engine.source.SourceConnector;
import io.freshet.engine.source.SourceSpec;
import io.freshet.engine.source.SplitReader;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.ServiceLoader;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FileSourceTest {
    private static final Schema SCHEMA = Schema.of(new Field("note", Type.VARCHAR), new Field("n", Type.BIGINT));

    private final List<InputError> errors = new ArrayList<>();

    @TempDir
    Path folder;

    private Source source;
    private String position;

    @Test
    void followsAFolderAsFilesGrowAndAppear() throws IOException {
        append("b.jsonl", "\uFEFF{\"n\":1}\r\n\r\n{\"n\":2}\n");
        append(".unfinished", "{\"n\":-1}\n");
        append("deeper/c.jsonl", "{\"n\":-2}\n");
        open(folder.toString());
        assertThat(drain(100)).containsExactly(1L, 2L);
        assertThat(drain(100)).isEmpty();

        append("b.jsonl", "{\"n\":4}\n");
        append("a.jsonl", "{\"n\":3}\n");
        assertThat(drain(100)).containsExactly(3L, 4L);
        assertThat(errors).isEmpty();
    }

    @Test
    void aGlobPicksFilesAtItsDepth() throws IOException {
        append("x/1.jsonl", "{\"n\":1}\n");
        append("x/2.txt", "{\"n\":2}\n");
        append("x/y/3.jsonl", "{\"n\":3}\n");
        open(folder + "/*/*.jsonl");
        assertThat(drain(100)).containsExactly(1L);
        open(folder + "/**.jsonl");
        assertThat(drain(100)).containsExactly(1L, 3L);
    }

    @Test
    void aLastLineWaitsUntilItIsWhole() throws IOException {
        open(append("one.jsonl", "{\"n\":1}\n{\"n\":2").toString());
        assertThat(drain(100)).containsExactly(1L);
        append("one.jsonl", "3}");
        assertThat(drain(100)).containsExactly(23L);
        append("one.jsonl", "\n{\"n\":\n{\"n\":4}\n");
        assertThat(drain(100)).containsExactly(4L);
        assertThat(errors)
                .extracting(error -> error.origin() + " " + error.payload())
                .containsExactly("file " + folder.resolve("one.jsonl") + ", offset 17 {\"n\":");
    }

    @Test
    void anyWritesBudgetsAndRestartsGiveEachLineOnceAndAReplayAgrees() throws IOException {
        for (int seed = 0; seed < 10; seed++) {
            Random random = new Random(seed);
            String text = IntStream.range(0, 300)
                    .mapToObj(n -> "{\"n\":" + n + ",\"note\":\""
                            + "x".repeat(random.nextInt(100) == 0 ? 300_000 : random.nextInt(60)) + "\"}"
                            + (random.nextBoolean() ? "\n" : "\r\n"))
                    .collect(Collectors.joining());
            String name = seed + ".jsonl";
            String path = append(name, "").toString();
            open(path);
            List<Long> seen = new ArrayList<>();
            for (int at = 0; at < text.length(); ) {
                int end = Math.min(text.length(), at + 1 + random.nextInt(1 << random.nextInt(20)));
                append(name, text.substring(at, end));
                at = end;
                source = connect(Map.of("path", path));
                seen.addAll(drain(1 + random.nextInt(40)));
            }
            assertThat(seen).isEqualTo(LongStream.range(0, 300).boxed().toList());

            String reached = position;
            append(name, "{\"n\":-1}\n");
            open(path);
            assertThat(drainTo(reached, 1 + random.nextInt(400))).isEqualTo(seen);
            assertThat(position).isEqualTo(reached);
        }
        assertThat(errors).isEmpty();
    }

    @Test
    void aRangeKeepsToItsBudgetAndNeverGoesBack() throws IOException {
        append("a", "{\"n\":1}\n".repeat(100));
        open(folder.toString());
        String early = source.end();
        assertThat(source.backlog(position, early)).isEqualTo(100);
        assertThat(read(source.next(position, early, 30))).hasSize(30);

        append("a", "{\"n\":2}\n");
        append("b", "{\"n\":3}\n");
        drain(1000);
        assertThat(source.backlog(position, early)).isZero();
        assertThat(source.next(position, early, 30)).isEqualTo(new Source.Range(List.of(), position));
    }

    @Test
    void aLinePastTheLimitIsSkippedAndReported() throws IOException {
        IntFunction<String> line = bytes -> "{\"n\":1,\"note\":\"" + "x".repeat(bytes - 17) + "\"}";
        open(append("big", line.apply(16 << 20) + "\r\n" + line.apply(17 << 20) + "\n{\"n\":2}\n")
                .toString());
        assertThat(drain(Long.MAX_VALUE)).containsExactly(1L, 2L);
        assertThat(errors)
                .singleElement()
                .extracting(InputError::reason)
                .asString()
                .contains("16 MiB");
    }

    @ParameterizedTest
    @CsvSource({"0,shrank from 16 to 0 bytes", "1,shrank from 16 to 8 bytes", "2,was rewritten", "3,was rewritten"})
    void aReplacedFileStopsTheSource(int lines, String reason) throws IOException {
        Path file = append("a", "{\"n\":1}\n{\"n\":2}\n");
        open(folder.toString());
        drain(100);
        Files.move(append(".new", "{\"n\":9}\n".repeat(lines)), file, StandardCopyOption.REPLACE_EXISTING);
        assertLost(file + " " + reason);
    }

    @Test
    void aFileMayBeDeletedOnceItIsReadButNotBefore() throws IOException {
        Path first = append("a", "{\"n\":1}\n");
        Path second = append("b", "{\"n\":2}\n");
        open(folder.toString());
        position = source.next(position, source.end(), 1).end();
        Files.delete(first);
        assertThat(source.backlog(position, source.end())).isEqualTo(1);
        assertThat(read(source.next(position, source.end(), 1))).containsExactly(2L);
        Files.delete(second);
        assertLost(second + " is gone");
    }

    @Test
    void mistakesAreNamed() {
        assertThatThrownBy(() -> connect(Map.of("pth", "x", "on_error", "maybe")))
                .hasMessageContainingAll("\"pth\"", "\"path\"");
        assertThatThrownBy(() -> connect(Map.of("path", "x", "on_error", "maybe")))
                .hasMessageContaining("one of skip, fail");
        assertThatThrownBy(() -> connect(Map.of("path", "s3://bucket/x")))
                .hasMessageContaining("a local file, folder or glob");
        assertThatThrownBy(() -> connect(Map.of("path", "x/[a"))).hasMessageContaining("a local file, folder or glob");
        assertThatThrownBy(() -> open(folder + "/absent/*.jsonl"))
                .hasMessageContaining(folder + "/absent of source \"s\" does not exist");
    }

    private void assertLost(String message) {
        assertThatThrownBy(() -> drain(100))
                .hasMessageContaining(message)
                .extracting(failure -> ((FreshetException) failure).code())
                .isEqualTo(ErrorCode.HISTORY_LOST);
    }

    private Path append(String name, String text) throws IOException {
        Path file = folder.resolve(name);
        Files.createDirectories(file.getParent());
        return Files.writeString(file, text, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
    }

    private static Source connect(Map<String, String> options) {
        SourceConnector connector = Iterables.find(
                ServiceLoader.load(SourceConnector.class), found -> found.name().equals("file"));
        return connector.open(new SourceSpec("s", SCHEMA, options, "PLAIN", "JSON"));
    }

    private void open(String path) {
        source = connect(Map.of("path", path));
        position = source.start();
    }

    private List<Long> drain(long budget) {
        return drainTo(source.end(), budget);
    }

    private List<Long> drainTo(String end, long budget) {
        List<Long> values = new ArrayList<>();
        while (source.backlog(position, end) > 0) {
            Source.Range range = source.next(position, end, budget);
            values.addAll(read(range));
            position = range.end();
        }
        return values;
    }

    private List<Long> read(Source.Range range) {
        List<Long> values = new ArrayList<>();
        try (SplitReader reader = shipped(source.readers(List.of(1))).create()) {
            reader.read(shipped(range.splits()), errors::add).forEach(delta -> {
                for (int row = 0; row < delta.size(); row++) {
                    values.add(((LongColumn) delta.column(0)).get(row));
                }
            });
        }
        return values;
    }

    @SuppressWarnings("unchecked")
    private static <T> T shipped(T value) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
            out.writeObject(value);
            out.flush();
            return (T) new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
        } catch (IOException | ClassNotFoundException e) {
            throw new AssertionError(e);
        }
    }
}
