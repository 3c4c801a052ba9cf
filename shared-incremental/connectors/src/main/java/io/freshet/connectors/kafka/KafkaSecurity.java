package io.freshet.connectors.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.Options;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.clients.CommonClientConfigs;
import org.apache.kafka.common.config.SaslConfigs;
import org.apache.kafka.common.config.SslConfigs;
import org.apache.kafka.common.security.plain.PlainLoginModule;
import org.apache.kafka.common.security.scram.ScramLoginModule;
import org.jspecify.annotations.Nullable;

/**
 * TLS and SASL. SQL picks a mechanism by name and gives its credentials; the login module follows from the mechanism.
 * Files are read whenever a client is made, so a renewed certificate is picked up without any statement.
 */
final class KafkaSecurity implements Serializable {
    private static final long serialVersionUID = 1L;
    private static final int LARGEST_PEM_BYTES = 1 << 20;
    private static final String PROTOCOL = "properties.security.protocol";
    private static final String MECHANISM = "properties.sasl.mechanism";
    private static final String USER = "properties.sasl.username";
    private static final String PASSWORD = "properties.sasl.password";
    private static final String IDENTIFICATION = "properties.ssl.endpoint.identification.algorithm";
    private static final String KEY_PASSWORD = "properties.ssl.key.password";
    private static final String AUTHORITY = "properties.ssl.ca";
    private static final String CERTIFICATE = "properties.ssl.certificate";
    private static final String KEY = "properties.ssl.key";
    private static final String INLINE = ".pem";
    private static final String IN_FILE = ".location";

    static final List<String> OPTION_NAMES = List.of(
            PROTOCOL,
            MECHANISM,
            USER,
            PASSWORD,
            IDENTIFICATION,
            KEY_PASSWORD,
            AUTHORITY + INLINE,
            AUTHORITY + IN_FILE,
            CERTIFICATE + INLINE,
            CERTIFICATE + IN_FILE,
            KEY + INLINE,
            KEY + IN_FILE);

    private final String subject;
    private final Map<String, String> settings = new HashMap<>();
    private final List<Pem> pems = new ArrayList<>();

    private KafkaSecurity(String subject) {
        this.subject = subject;
    }

    static KafkaSecurity of(String subject, Options options) {
        String protocol = options.choice(PROTOCOL, "plaintext", "ssl", "sasl_plaintext", "sasl_ssl")
                .orElse("plaintext");
        KafkaSecurity security = new KafkaSecurity(subject);
        security.settings.put(CommonClientConfigs.SECURITY_PROTOCOL_CONFIG, protocol.toUpperCase(Locale.ROOT));
        if (protocol.startsWith("sasl")) {
            security.readSasl(options);
        } else {
            security.refuseUnused(options, "properties.sasl.", "'SASL_SSL' or 'SASL_PLAINTEXT'");
        }
        if (protocol.endsWith("ssl")) {
            security.readTls(options);
        } else {
            security.refuseUnused(options, "properties.ssl.", "'SSL' or 'SASL_SSL'");
        }
        return security;
    }

    Map<String, String> clientProperties() {
        Map<String, String> properties = new HashMap<>(settings);
        pems.forEach(pem -> properties.put(pem.setting, text(pem)));
        return properties;
    }

    private void readSasl(Options options) {
        String mechanism = options.choice(MECHANISM, "plain", "scram-sha-256", "scram-sha-512")
                .orElse("plain");
        Class<?> module = mechanism.equals("plain") ? PlainLoginModule.class : ScramLoginModule.class;
        settings.put(SaslConfigs.SASL_MECHANISM, mechanism.toUpperCase(Locale.ROOT));
        settings.put(
                SaslConfigs.SASL_JAAS_CONFIG,
                module.getName() + " required username=" + quoted(options.require(USER)) + " password="
                        + quoted(options.require(PASSWORD)) + ";");
    }

    private void readTls(Options options) {
        if (options.choice(IDENTIFICATION, "https", "none").orElse("https").equals("none")) {
            settings.put(SslConfigs.SSL_ENDPOINT_IDENTIFICATION_ALGORITHM_CONFIG, "");
        }
        if (readPem(options, AUTHORITY, SslConfigs.SSL_TRUSTSTORE_CERTIFICATES_CONFIG, "CERTIFICATE")) {
            settings.put(SslConfigs.SSL_TRUSTSTORE_TYPE_CONFIG, "PEM");
        }
        boolean certificate =
                readPem(options, CERTIFICATE, SslConfigs.SSL_KEYSTORE_CERTIFICATE_CHAIN_CONFIG, "CERTIFICATE");
        boolean key = readPem(options, KEY, SslConfigs.SSL_KEYSTORE_KEY_CONFIG, "(ENCRYPTED )?PRIVATE KEY");
        if (certificate != key) {
            options.require((key ? CERTIFICATE : KEY) + IN_FILE);
        }
        if (key) {
            settings.put(SslConfigs.SSL_KEYSTORE_TYPE_CONFIG, "PEM");
            options.get(KEY_PASSWORD).ifPresent(password -> settings.put(SslConfigs.SSL_KEY_PASSWORD_CONFIG, password));
        }
    }

    private boolean readPem(Options options, String prefix, String setting, String label) {
        List<String> given = Stream.of(prefix + INLINE, prefix + IN_FILE)
                .filter(name -> options.get(name).isPresent())
                .toList();
        if (given.size() > 1) {
            throw invalid(given.get(0), "cannot be given together with \"" + given.get(1) + "\"", null);
        }
        given.forEach(name -> pems.add(new Pem(name, options.require(name), setting, label)));
        return !given.isEmpty();
    }

    /** Credentials that would go unused mean that the user expects a protection which is not there. */
    private void refuseUnused(Options options, String prefix, String protocols) {
        for (String name : OPTION_NAMES) {
            if (name.startsWith(prefix) && options.get(name).isPresent()) {
                throw invalid(name, "needs " + PROTOCOL + " = " + protocols, null);
            }
        }
    }

    private String text(Pem pem) {
        String text = pem.value;
        if (pem.option.endsWith(IN_FILE)) {
            try (InputStream file = Files.newInputStream(Path.of(pem.value))) {
                text = new String(file.readNBytes(LARGEST_PEM_BYTES), UTF_8);
            } catch (IOException | InvalidPathException e) {
                throw invalid(pem.option, "names a file that cannot be read: " + pem.value, e);
            }
        }
        if (!Pattern.compile("BEGIN " + pem.label).matcher(text).find()) {
            throw invalid(
                    pem.option,
                    pem.option.startsWith(KEY)
                            ? "must give a PKCS #8 key in PEM form, as \"openssl pkcs8 -topk8\" writes it"
                            : "must give a certificate in PEM form",
                    null);
        }
        return text;
    }

    private FreshetException invalid(String option, String fault, @Nullable Throwable cause) {
        return new FreshetException(
                ErrorCode.INVALID_OPTION, "option \"" + option + "\" of " + subject + " " + fault, cause);
    }

    /** A string of JAAS's syntax, which no text can end early. */
    private static String quoted(String text) {
        return '"'
                + text.replace("\\", "\\\\")
                        .replace("\"", "\\\"")
                        .replace("\n", "\\n")
                        .replace("\r", "\\r")
                + '"';
    }

    /** A certificate or a key, or the name of its file. */
    private record Pem(String option, String value, String setting, String label) implements Serializable {
        @Override
        public String toString() {
            return option;
        }
    }
}
