package io.freshet.engine.expression;

import static io.freshet.engine.type.Type.VARBINARY;
import static io.freshet.engine.type.Type.VARCHAR;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
import com.google.common.hash.HashFunction;
import com.google.common.hash.Hashing;
import io.freshet.engine.type.Type;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;

/** Hashes bytes, and turns them into text and back. */
final class BinaryFunctions {
    private static final Base64.Encoder BASE64_LINES = Base64.getMimeEncoder(76, new byte[] {'\n'});

    private BinaryFunctions() {}

    static List<Overload> functions() {
        return List.of(
                hash("sha256", Hashing.sha256()),
                hash("sha384", Hashing.sha384()),
                hash("sha512", Hashing.sha512()),
                coding(
                        "encode",
                        List.of("hex", "base64"),
                        VARBINARY,
                        VARCHAR,
                        (bytes, form) -> form.equals("hex")
                                ? HexFormat.of().formatHex(bytes).getBytes(UTF_8)
                                : BASE64_LINES.encode(bytes)),
                coding("decode", List.of("hex", "base64"), VARCHAR, VARBINARY, BinaryFunctions::decode),
                coding("convert_to", List.of("utf8", "utf-8"), VARCHAR, VARBINARY, (bytes, form) -> bytes),
                coding(
                        "convert_from",
                        List.of("utf8", "utf-8"),
                        VARBINARY,
                        VARCHAR,
                        (bytes, form) -> checkedText(bytes)));
    }

    private static Overload hash(String name, HashFunction function) {
        return Overload.fixed(
                name,
                Kernels.bytes((in, row, out) ->
                        out.append(function.hashBytes(bytes(in, row)).asBytes())),
                VARBINARY,
                VARBINARY);
    }

    private static Overload coding(
            String name, List<String> forms, Type from, Type to, BiFunction<byte[], String, byte[]> coder) {
        Function<String, String> parser = text -> forms.stream()
                .filter(text::equalsIgnoreCase)
                .findFirst()
                .orElseThrow(() ->
                        Failures.invalid("%s takes %s, not \"%s\"".formatted(name, String.join(" or ", forms), text)));
        return Overload.of(name, TextArgument.checking(1, parser, Overload.takes(to, from, VARCHAR)), site -> {
            TextArgument<String> form = new TextArgument<>(site, 1, parser);
            return Kernels.bytes((in, row, out) -> out.append(coder.apply(bytes(in, row), form.get(in, row))));
        });
    }

    private static byte[] bytes(Batch in, int row) {
        return Arrays.copyOfRange(
                in.bytes(0).bytes(), in.bytes(0).start(row), in.bytes(0).end(row));
    }

    private static byte[] decode(byte[] text, String form) {
        String digits = CharMatcher.whitespace().removeFrom(new String(text, UTF_8));
        try {
            return form.equals("hex")
                    ? HexFormat.of().parseHex(digits)
                    : Base64.getDecoder().decode(digits);
        } catch (IllegalArgumentException e) {
            throw Failures.invalid("the text is not valid " + form);
        }
    }

    private static byte[] checkedText(byte[] bytes) {
        if (!com.google.common.base.Utf8.isWellFormed(bytes)) {
            throw Failures.invalid("the bytes are not valid UTF-8");
        }
        return bytes;
    }
}
