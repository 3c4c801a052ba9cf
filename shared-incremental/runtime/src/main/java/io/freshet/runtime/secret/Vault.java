package io.freshet.runtime.secret;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.iceberg.catalog.CatalogSpec;
import io.freshet.runtime.Settings;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Turns passwords into {@link Sealed} values and back. It looks for its key at each use, so a process that needs no
 * password needs no key, and one that lacked the key goes on once it is there. Any thread may use it.
 */
public final class Vault {
    private static final String FILE = "secret.key";

    private final Settings settings;
    private final Map<String, String> environment;

    public Vault(Settings settings, Map<String, String> environment) {
        this.settings = settings;
        this.environment = environment;
    }

    /**
     * Encrypts a password. It refuses to give a deployment a second key that its other hosts may lack.
     *
     * @param stored the option values and secrets that the deployment already has
     * @param notices told if this makes the key
     */
    public String seal(String password, Stream<String> stored, Consumer<String> notices) {
        KeyRing ring = ring();
        for (Sealed.Encrypted value :
                stored.flatMap(text -> Sealed.encrypted(text).stream()).toList()) {
            if (ring.find(value.keyId()).isEmpty() && !ring.lost().contains(value.keyId())) {
                throw ring.lacks("cannot store a password, as this deployment's others are", value.keyId());
            }
        }
        boolean inFile = !environment.containsKey(SecretSettings.KEY_VARIABLE);
        if (inFile) {
            refuseWarehouse(keyFile());
        }
        if (inFile && ring.keys().isEmpty() && settings.secrets().keyFile() == null && Files.notExists(keyFile())) {
            ring = KeyRing.create(keyFile());
            if (!settings.embedded()) {
                notices.accept("passwords are encrypted with a new key in " + ring.origin()
                        + "; back it up, and give it to every host of this deployment");
            }
        }
        if (ring.keys().isEmpty()) {
            throw new FreshetException(
                    ErrorCode.INVALID_OPTION,
                    "cannot store a password, as there is no key in " + ring.origin()
                            + "; \"openssl rand -base64 32\" prints a new one");
        }
        return ring.keys().get(0).encrypt(password).text();
    }

    /** A sealed value that each process looks up in its own environment. */
    public String sealVariable(String name) {
        if (!name.matches(SecretSettings.VARIABLE_NAME) || !settings.secrets().allows(name)) {
            // The text is not repeated, as it may be a password in the wrong place.
            throw new FreshetException(
                    ErrorCode.INVALID_OPTION,
                    "a secret with backend = 'env' must name an environment variable that the setting %s allows, which are: %s"
                            .formatted(
                                    SecretSettings.VARIABLES,
                                    settings.secrets().variables().isEmpty()
                                            ? "none"
                                            : String.join(
                                                    ", ", settings.secrets().variables())));
        }
        return Sealed.ofVariable(name);
    }

    /** Options with their passwords, for a subject such as {@code source "orders"}. The result must not be stored or shown. */
    public Map<String, String> unseal(String subject, Map<String, String> options) {
        Map<String, String> unsealed = new HashMap<>(options);
        unsealed.replaceAll(
                (name, value) -> Sealed.is(value) ? unseal("option \"" + name + "\" of " + subject, value) : value);
        return unsealed;
    }

    public CatalogSpec unseal(CatalogSpec catalog) {
        return new CatalogSpec(
                catalog.flavor(), catalog.uri(), catalog.warehouse(), unseal(catalog.toString(), catalog.properties()));
    }

    private String unseal(String subject, String sealed) {
        Optional<String> variable = Sealed.variable(sealed);
        if (variable.isPresent()) {
            return lookUp(subject, variable.get());
        }
        KeyRing ring = ring();
        return Sealed.encrypted(sealed)
                .flatMap(value -> ring.find(value.keyId())
                        .orElseThrow(() -> ring.lacks(subject + " is", value.keyId()))
                        .decrypt(value))
                .orElseThrow(() -> new FreshetException(ErrorCode.CORRUPT, subject + " is damaged; set it again"));
    }

    private String lookUp(String subject, String variable) {
        boolean allowed = settings.secrets().allows(variable);
        String value = environment.get(variable);
        if (!allowed || value == null) {
            throw new FreshetException(
                    ErrorCode.INVALID_OPTION,
                    "%s is in the environment variable %s, which %s"
                            .formatted(
                                    subject,
                                    variable,
                                    allowed
                                            ? "is not set for this process"
                                            : "this process's setting " + SecretSettings.VARIABLES
                                                    + " does not allow"));
        }
        return value;
    }

    private KeyRing ring() {
        String keys = environment.get(SecretSettings.KEY_VARIABLE);
        return keys == null ? KeyRing.read(keyFile()) : KeyRing.parse(SecretSettings.KEY_VARIABLE, keys);
    }

    /** On a shared catalog the home is scratch space, so the key is not made there. */
    private Path keyFile() {
        Path named = settings.secrets().keyFile();
        if (named != null) {
            return named;
        }
        Path inHome = settings.home().resolve(FILE);
        return settings.embedded() || Files.exists(inHome)
                ? inHome
                : Path.of(
                                environment.getOrDefault(
                                        "XDG_CONFIG_HOME", System.getProperty("user.home") + "/.config"),
                                "freshet",
                                FILE)
                        .toAbsolutePath();
    }

    private void refuseWarehouse(Path keyFile) {
        String warehouse = settings.catalog().warehouse();
        if (warehouse != null && ("file://" + keyFile.normalize()).startsWith(warehouse + "/")) {
            throw new FreshetException(
                    ErrorCode.INVALID_OPTION,
                    "the key file %s is inside the warehouse, beside what it encrypts; set %s to another place"
                            .formatted(keyFile, SecretSettings.KEY_FILE));
        }
    }
}
