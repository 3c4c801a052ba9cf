package io.freshet.connectors.mysql;

import com.google.common.base.Splitter;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** MySQL's character sets. */
final class Charsets {
    static final String BINARY = "binary";
    static final String UTF8 = "utf8mb4";

    /** MySQL's latin1 is Windows-1252, with the five bytes that it leaves out standing for themselves. */
    private static final String LATIN1 = IntStream.range(0, 256)
            .mapToObj(code -> new String(new byte[] {(byte) code}, Charset.forName("windows-1252"))
                    .replace('\uFFFD', (char) code))
            .collect(Collectors.joining());

    private static final Set<String> AS_UTF8 = Set.of(UTF8, "utf8mb3", "utf8", "ascii");
    private static final Map<String, String> JAVA_NAMES = Splitter.on(' ')
            .withKeyValueSeparator('=')
            .split(
                    "latin1=windows-1252 latin2=ISO-8859-2 latin5=ISO-8859-9 latin7=ISO-8859-13 greek=ISO-8859-7 hebrew=ISO-8859-8"
                            + " cp1250=windows-1250 cp1251=windows-1251 cp1256=windows-1256 cp1257=windows-1257 cp850=IBM850 cp852=IBM852"
                            + " cp866=IBM866 koi8r=KOI8-R koi8u=KOI8-U tis620=TIS-620 gbk=GBK gb2312=GB2312 gb18030=GB18030 big5=Big5"
                            + " sjis=Shift_JIS cp932=windows-31j ujis=EUC-JP euckr=x-windows-949 ucs2=UTF-16BE utf16=UTF-16BE utf16le=UTF-16LE utf32=UTF-32BE");

    private Charsets() {}

    static boolean isText(String charset) {
        return AS_UTF8.contains(charset) || JAVA_NAMES.containsKey(charset);
    }

    static byte[] toUtf8(String charset, byte[] bytes) {
        if (AS_UTF8.contains(charset)) {
            return bytes;
        }
        if (!charset.equals("latin1")) {
            return new String(bytes, Charset.forName(JAVA_NAMES.get(charset))).getBytes(StandardCharsets.UTF_8);
        }
        char[] characters = new char[bytes.length];
        for (int index = 0; index < bytes.length; index++) {
            characters[index] = LATIN1.charAt(bytes[index] & 0xff);
        }
        return new String(characters).getBytes(StandardCharsets.UTF_8);
    }

    /** Takes a CHARACTER SET or COLLATE clause, if one comes next, and gives the character set that it names. */
    static Optional<String> clause(Words words) {
        if (!words.accept("character", "set")
                && !words.accept("char", "set")
                && !words.acceptAny("charset", "collate")) {
            return Optional.empty();
        }
        words.accept("=");
        String name = words.takeLowerCase();
        String charset = name.contains("_") ? name.substring(0, name.indexOf('_')) : name;
        // MariaDB's newer collations name no character set, and go with the one in force.
        if (charset.startsWith("uca")) {
            return Optional.empty();
        }
        if (charset.equals("default")) {
            throw new UntraceableException("it was given its database's character set, which the log does not name");
        }
        return Optional.of(charset);
    }
}
