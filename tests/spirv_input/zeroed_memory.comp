shared uint zeroed[100] = {};

void main() {
    put(zeroed[word(0) % 100] + 1);
    barrier();
    zeroed[ME] = word(1);
    barrier();
    put(zeroed[word(2) % 100]); put(gl_NumWorkGroups.x); put(gl_WorkGroupSize.x);
}
