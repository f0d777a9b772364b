// Goes through compiled Java, the compilers' threads and the collector.
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;

public class App {
	static int fibonacci(int n) {
		return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
	}

	static int sortedWords() {
		var counts = new HashMap<String, Integer>();
		for (int n = 0; n < 20000; n++)
			counts.merge("word" + n * 7919 % 10007, 1, Integer::sum);
		var words = new ArrayList<>(counts.keySet());
		Collections.sort(words);
		return words.size();
	}

	public static void main(String[] arguments) {
		long sum = 0;
		for (int lap = 0; lap < 200; lap++)
			sum += fibonacci(29) + sortedWords();
		System.out.println(sum);
	}
}
