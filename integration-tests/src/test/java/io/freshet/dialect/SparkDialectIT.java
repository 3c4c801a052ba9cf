package io.freshet.dialect;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.io.Resources;
import io.freshet.engine.type.Kind;
import io.freshet.engine.type.Type;
import io.freshet.sql.Dialect;
import io.freshet.testing.Services;
import io.freshet.testing.SparkInstallation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Spark's dialect against both versions of Spark, each in and out of ANSI mode.  */
class SparkDialectIT {
    private static final ObjectMapper JSON = new ObjectMapper();

    @Test
    void everyFunctionAndOperatorHasACase() throws IOException {
        assertThat(Cases.read("spark.txt").uncovered(Dialect.SPARK)).isEmpty();
    }

    @Test
    @Tag(Services.LONG)
    void expressionsHaveTheValuesTypesAndFailuresOfSpark35(@TempDir Path folder)
            throws IOException, InterruptedException {
        // One dialect serves both versions, and only Spark 4 takes a frame of days over dates.
        assertThat(differences(Services.spark35(), folder))
                .hasSize(2)
                .allSatisfy(difference -> assertThat(difference)
                        .contains("(ORDER BY dt RANGE INTERVAL '1' DAY PRECEDING) is BIGINT, and on the host refused"));
    }

    @Test
    void expressionsHaveTheValuesTypesAndFailuresOfSpark41(@TempDir Path folder)
            throws IOException, InterruptedException {
        assertThat(differences(Services.spark41(), folder)).isEmpty();
    }

    private static List<String> differences(SparkInstallation spark, Path folder)
            throws IOException, InterruptedException {
        Cases cases = Cases.read("spark.txt");
        List<Cases.Case> left = Cases.read("spark-fallback.txt").scalars();
        List<String> scalars = new ArrayList<>();
        left.forEach(
                each -> scalars.addAll(List.of(new FreshetAnswers(Dialect.SPARK).handedOver(each.sql()), each.sql())));
        cases.scalars().forEach(each -> scalars.add(each.sql()));
        JsonNode modes = ask(spark, scalars, cases.selectLists(), folder);
        List<String> differences = new ArrayList<>();
        try (FreshetQueries queries = new FreshetQueries(folder.resolve("home"))) {
            for (Dialect dialect : List.of(Dialect.SPARK, Dialect.SPARK_ANSI)) {
                FreshetAnswers freshet = new FreshetAnswers(dialect);
                Iterator<JsonNode> answers =
                        modes.get(dialect == Dialect.SPARK ? 0 : 1).elements();
                for (Cases.Case each : left) {
                    answer(answers.next())
                            .difference(each, answer(answers.next()))
                            .ifPresent(difference -> differences.add(dialect + ", handed over, " + difference));
                }
                for (Cases.Case each : cases.all()) {
                    Answer ours = each.from().isEmpty() ? freshet.scalar(each.sql()) : queries.answer(dialect, each);
                    ours.difference(each, answer(answers.next()))
                            .ifPresent(difference -> differences.add(dialect + ", " + difference));
                }
            }
        }
        return differences;
    }

    private static JsonNode ask(
            SparkInstallation spark, List<String> scalars, Map<String, List<String>> queries, Path folder)
            throws IOException, InterruptedException {
        List<Sample.Values> columns = Sample.COLUMNS.stream()
                .filter(column -> column.type().kind() != Kind.TIME)
                .toList();
        JSON.writeValue(
                folder.resolve("request.json").toFile(),
                Map.of(
                        "zone",
                        Sample.ZONE.getId(),
                        "sample",
                        Sample.query(columns, SparkDialectIT::literal),
                        "scalars",
                        scalars,
                        "queries",
                        queries));
        Files.write(
                folder.resolve("SparkAnswers.java"),
                Resources.toByteArray(Resources.getResource("dialect/SparkAnswers.java")));
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx1g",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC"));
        Stream.of("java.lang", "java.lang.invoke", "java.nio", "java.util", "sun.nio.ch", "sun.util.calendar")
                .forEach(name -> command.add("--add-opens=java.base/" + name + "=ALL-UNNAMED"));
        command.addAll(List.of(
                "-cp", spark.home().resolve("jars") + "/*", "SparkAnswers.java", "request.json", "answers.json"));
        Path log = folder.resolve("spark.log");
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile());
        builder.environment().put("SPARK_LOCAL_IP", "127.0.0.1");
        Process process = builder.start();
        try {
            assertThat(process.waitFor(10, TimeUnit.MINUTES) && process.exitValue() == 0)
                    .as(Files.readString(log))
                    .isTrue();
        } finally {
            process.destroyForcibly();
        }
        return JSON.readTree(folder.resolve("answers.json").toFile());
    }

    private static Answer answer(JsonNode node) {
        List<String> values = new ArrayList<>();
        node.get("values").forEach(value -> values.add(value.asText()));
        String type = node.get("type").asText().replaceAll("^array<(.*)>$", "$1[]");
        Map<String, String> renamed = Map.of(
                "int",
                "integer",
                "float",
                "real",
                "double",
                "double precision",
                "string",
                "varchar",
                "binary",
                "bytea",
                "timestamp",
                "timestamptz",
                "timestamp_ntz",
                "timestamp");
        return new Answer(
                values.isEmpty()
                        ? type
                        : Pattern.compile("^\\w+")
                                .matcher(type)
                                .replaceFirst(word -> renamed.getOrDefault(word.group(), word.group()))
                                .toUpperCase(Locale.ROOT),
                values);
    }

    private static String literal(Type type, @Nullable String text) {
        if (text == null) {
            return "NULL";
        }
        return switch (type.kind()) {
            case VARCHAR -> "'" + text.replace("\\", "\\\\") + "'";
            case VARBINARY -> "X'" + text.substring(2) + "'";
            case ARRAY -> "CAST(array" + text.replace('{', '(').replace('}', ')') + " AS array<int>)";
            case MAP -> "CAST(map(" + text.replaceAll("(\\w)=", "'$1', ") + ") AS map<string, int>)";
            case TIMESTAMP -> "TIMESTAMP_NTZ '" + text + "'";
            case TIMESTAMPTZ -> "TIMESTAMP '" + text + "Z'";
            case DOUBLE -> "double('" + text + "')";
            default -> "CAST('%s' AS %s)".formatted(text, type);
        };
    }
}
