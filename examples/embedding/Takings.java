import io.freshet.runtime.Freshet;
import io.freshet.runtime.Session;
import io.freshet.runtime.Settings;
import java.nio.file.Path;
import java.util.List;

/**
 * Keeps a view inside an application. Each run adds a payment to the home that it is given. From the stand-alone
 * archive's folder: {@code java -cp 'lib/*' examples/embedding/Takings.java HOME}
 */
public final class Takings {
    private Takings() {}

    public static void main(String[] arguments) {
        try (Freshet freshet = Freshet.open(Settings.load(Path.of(arguments[0])))) {
            Session session = freshet.newSession();
            session.execute("CREATE TABLE IF NOT EXISTS payments (country VARCHAR, amount DECIMAL(10, 2))");
            session.execute("""
                    CREATE MATERIALIZED VIEW IF NOT EXISTS takings AS
                    SELECT country, sum(amount) AS total FROM payments GROUP BY country""");
            session.execute("INSERT INTO payments VALUES ('Chile', 12.50)");
            for (List<String> row : session.execute("SELECT * FROM takings").text(session.timeZone())) {
                System.out.println(String.join(": ", row));
            }
        }
    }
}
