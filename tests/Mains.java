import java.io.*;
import java.lang.reflect.InvocationTargetException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** Runs many commands in one Java start. A line is a class and its arguments, between tabs; a NUL ends each stream. */
public class Mains {
    public static void main(String[] none) throws Exception {
        var commands = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        var answers = System.out;
        for (String line; (line = commands.readLine()) != null; ) {
            String[] words = line.split("\t", -1);
            ByteArrayOutputStream out = new ByteArrayOutputStream(), errors = new ByteArrayOutputStream();
            System.setOut(new PrintStream(out, true, StandardCharsets.UTF_8));
            System.setErr(new PrintStream(errors, true, StandardCharsets.UTF_8));
            try {
                Object arguments = Arrays.copyOfRange(words, 1, words.length);
                Class.forName(words[0]).getMethod("main", String[].class).invoke(null, arguments);
            } catch (InvocationTargetException | ClassNotFoundException failure) {
                failure.printStackTrace();
            }
            for (var stream : new ByteArrayOutputStream[] {out, errors}) {
                stream.writeTo(answers);
                answers.print("\n\0\n");
            }
            answers.flush();
        }
    }
}
