package io.freshet.engine.expression;

import static io.freshet.engine.type.Type.BIGINT;
import static io.freshet.engine.type.Type.BOOLEAN;
import static io.freshet.engine.type.Type.INTEGER;
import static io.freshet.engine.type.Type.JSONB;
import static io.freshet.engine.type.Type.VARCHAR;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Iterables;
import com.google.common.primitives.Ints;
import io.freshet.engine.data.ArrayColumn;
import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.data.JavaValues;
import io.freshet.engine.type.Kind;
import io.freshet.engine.type.Type;
import io.freshet.engine.value.JsonCursor;
import io.freshet.engine.value.Jsonb;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads JSON values: their members, keys and kinds, and what they contain. */
final class JsonAccess {
    static final Type PATH = Type.array(VARCHAR);

    private JsonAccess() {}

    /** Moves a cursor as the other arguments say, and says whether there is such a member. */
    private interface Move {
        boolean apply(JsonCursor cursor, Batch in, int row);
    }

    static List<Overload> functions() {
        Move byKey = (cursor, in, row) -> cursor.enter(
                in.bytes(1).bytes(), in.bytes(1).start(row), in.bytes(1).end(row));
        Move byIndex = (cursor, in, row) -> cursor.enter(in.longs(1)[row]);
        Overload.Typing toJson = operands -> typeSteps(operands, JSONB);
        Overload.Typing toText = operands -> typeSteps(operands, VARCHAR);
        return List.of(
                member("->", Overload.takes(JSONB, JSONB, VARCHAR), byKey),
                member("->", Overload.takes(JSONB, JSONB, BIGINT), byIndex),
                member("->>", Overload.takes(VARCHAR, JSONB, VARCHAR), byKey),
                member("->>", Overload.takes(VARCHAR, JSONB, BIGINT), byIndex),
                member("element", Overload.takes(JSONB, JSONB, VARCHAR), JsonAccess::followArguments),
                member("element", Overload.takes(JSONB, JSONB, BIGINT), byIndex),
                member("#>", Overload.takes(JSONB, JSONB, PATH), JsonAccess::followPath),
                member("#>>", Overload.takes(VARCHAR, JSONB, PATH), JsonAccess::followPath),
                member("jsonb_extract_path", toJson, JsonAccess::followArguments),
                member("jsonb_extract_path_text", toText, JsonAccess::followArguments),
                test("@>", JSONB, (in, row) -> containsAtTop(tree(in, 0, row), tree(in, 1, row))),
                test("<@", JSONB, (in, row) -> containsAtTop(tree(in, 1, row), tree(in, 0, row))),
                test(
                        "?",
                        VARCHAR,
                        (in, row) -> has(tree(in, 0, row), in.bytes(1).string(row))),
                test("?|", PATH, (in, row) -> presence(in, row).anyMatch(found -> found)),
                test("?&", PATH, (in, row) -> presence(in, row).allMatch(found -> found)),
                Overload.fixed(
                        "jsonb_typeof",
                        Kernels.bytes((in, row, out) -> out.append(kind(tree(in, 0, row)))),
                        VARCHAR,
                        JSONB),
                Overload.fixed(
                        "jsonb_pretty",
                        Kernels.bytes((in, row, out) -> out.append(Jsonb.pretty(tree(in, 0, row)))),
                        VARCHAR,
                        JSONB),
                Overload.fixed(
                        "jsonb_array_length",
                        Kernels.longs(
                                (in, row) -> expect("array", tree(in, 0, row)).size()),
                        INTEGER,
                        JSONB),
                members("jsonb_array_elements_array", "array", JSONB, member -> Jsonb.text(member.getValue())),
                members("jsonb_array_elements_text_array", "array", VARCHAR, member -> text(member.getValue())),
                members("jsonb_object_keys_array", "object", VARCHAR, Map.Entry::getKey),
                members(
                        "jsonb_each_array",
                        "object",
                        Type.map(VARCHAR, JSONB).element(),
                        member -> List.of(member.getKey(), Jsonb.text(member.getValue()))),
                members(
                        "jsonb_each_text_array",
                        "object",
                        Type.map(VARCHAR, VARCHAR).element(),
                        member -> Arrays.asList(member.getKey(), text(member.getValue()))));
    }

    static JsonNode tree(Batch in, int argument, int row) {
        return Jsonb.read(in.bytes(argument), row);
    }

    /** The elements of an array of texts. */
    static List<@Nullable String> texts(Batch in, int argument, int row) {
        ArrayColumn array = (ArrayColumn) in.column(argument);
        List<@Nullable String> texts = new ArrayList<>();
        for (int at = array.start(row); at < array.end(row); at++) {
            texts.add(array.elements().isNull(at) ? null : ((BytesColumn) array.elements()).string(at));
        }
        return texts;
    }

    static String kind(JsonNode value) {
        return value.getNodeType().name().toLowerCase(Locale.ROOT);
    }

    static JsonNode expect(String kind, JsonNode value) {
        if (!kind(value).equals(kind)) {
            throw Failures.invalid("expected a JSON " + kind + ", but found " + kind(value));
        }
        return value;
    }

    private static @Nullable String text(JsonNode value) {
        return value.isNull() ? null : value.isTextual() ? value.textValue() : Jsonb.text(value);
    }

    private static @Nullable Signature typeSteps(Operands operands, Type result) {
        return operands.size() < 2
                ? null
                : new Signature(
                        Stream.concat(Stream.of(JSONB), Collections.nCopies(operands.size() - 1, VARCHAR).stream())
                                .toList(),
                        result);
    }

    private static Overload member(String name, Overload.Typing typing, Move move) {
        return Overload.of(
                name,
                typing,
                site -> Kernels.bytes((in, row, out) -> {
                    JsonCursor cursor = new JsonCursor(in.bytes(0), row);
                    if (!move.apply(cursor, in, row)) {
                        out.appendNull();
                    } else if (site.result().kind() == Kind.JSONB) {
                        cursor.appendJson(out);
                    } else {
                        cursor.appendText(out);
                    }
                }));
    }

    private static boolean followPath(JsonCursor cursor, Batch in, int row) {
        ArrayColumn path = (ArrayColumn) in.column(1);
        return IntStream.range(path.start(row), path.end(row))
                .allMatch(at -> step(cursor, (BytesColumn) path.elements(), at));
    }

    private static boolean followArguments(JsonCursor cursor, Batch in, int row) {
        return IntStream.range(1, in.arity()).allMatch(argument -> step(cursor, in.bytes(argument), row));
    }

    private static boolean step(JsonCursor cursor, BytesColumn steps, int row) {
        if (steps.isNull(row)) {
            return false;
        }
        if (!cursor.isArray()) {
            return cursor.enter(steps.bytes(), steps.start(row), steps.end(row));
        }
        Integer index = Ints.tryParse(steps.string(row));
        return index != null && cursor.enter(index);
    }

    private static Overload test(String name, Type right, Kernels.ToBoolean test) {
        return Overload.fixed(name, Kernels.booleans(test), BOOLEAN, JSONB, right);
    }

    /** Only at the top may an array contain a bare scalar. */
    private static boolean containsAtTop(JsonNode whole, JsonNode part) {
        return (whole.isArray() && !part.isContainerNode()) ? Iterables.contains(whole, part) : contains(whole, part);
    }

    private static boolean contains(JsonNode whole, JsonNode part) {
        if (whole.isObject() && part.isObject()) {
            return part.properties().stream()
                    .allMatch(member -> contains(whole.path(member.getKey()), member.getValue()));
        }
        if (whole.isArray() && part.isArray()) {
            return Iterables.all(part, wanted -> Iterables.any(whole, element -> contains(element, wanted)));
        }
        return whole.equals(part);
    }

    private static boolean has(JsonNode value, String key) {
        return value.isArray()
                ? Iterables.any(value, element -> key.equals(element.textValue()))
                : value.has(key) || key.equals(value.textValue());
    }

    private static Stream<Boolean> presence(Batch in, int row) {
        JsonNode value = tree(in, 0, row);
        return texts(in, 1, row).stream().filter(Objects::nonNull).map(key -> has(value, key));
    }

    /** An array with an element for each member of a JSON array or object. An array's members have empty keys. */
    private static Overload members(
            String name, String kind, Type element, Function<Map.Entry<String, JsonNode>, @Nullable Object> convert) {
        Kernel kernel = Kernels.values((in, row, out) -> {
            JsonNode value = expect(kind, tree(in, 0, row));
            Iterable<Map.Entry<String, JsonNode>> members =
                    value.isArray() ? Iterables.transform(value, member -> Map.entry("", member)) : value.properties();
            ArrayColumn.Builder array = (ArrayColumn.Builder) out;
            members.forEach(member -> JavaValues.append(element, array.elements(), convert.apply(member)));
            array.closeArray();
        });
        return Overload.fixed(name, kernel, Type.array(element), JSONB);
    }
}
