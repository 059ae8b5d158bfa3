// WebGL: the window's shaders as programs, meshes in buffers, and the state that a part is drawn with.

const ATTRIBUTES = [
  ["p3d_Vertex", 3],
  ["p3d_Normal", 3],
  ["surface", 4],
  ["detail", 4],
];
const VERTEX_BYTES = 56,
  TEXELS_IN_A_ROW = 1024;
const [VALUES_UNIT, SHADOW_UNIT] = [0, 1];

// WebGL has no buffer textures, so an ordinary one stands in, read row after row.
const PRELUDE = `#version 300 es
precision highp float;
precision highp int;
precision highp sampler2D;
precision highp sampler2DShadow;
uniform int first_texel;
vec4 texel_at(sampler2D values, int at) {
    return texelFetch(values, ivec2(at % ${TEXELS_IN_A_ROW}, at / ${TEXELS_IN_A_ROW}), 0);
}
#define samplerBuffer sampler2D
#define texelFetch(values, at) texel_at(values, first_texel + (at))
`;

class Graphics {
  #contents;
  #programs = new Map();
  #meshes = new Map();
  #loading = new Map();
  #lightsFirstCorner;

  constructor(gl, contents) {
    this.gl = gl;
    this.#contents = contents;
    // The shaders light a triangle by its last corner. Where a driver would have to fake that,
    // which is slow, this extension is offered, and the corners are stored the other way round.
    const provoking = gl.getExtension("WEBGL_provoking_vertex");
    provoking?.provokingVertexWEBGL(provoking.FIRST_VERTEX_CONVENTION_WEBGL);
    this.#lightsFirstCorner = Boolean(provoking);
    gl.enable(gl.DEPTH_TEST);
    gl.enable(gl.SCISSOR_TEST);
    gl.stencilFunc(gl.NOTEQUAL, 1, 1);
    gl.stencilOp(gl.KEEP, gl.KEEP, gl.REPLACE);
  }

  /** Unpacks the meshes of those parts that are new. */
  load(parts) {
    return Promise.all(
      parts
        .filter((part) => !this.#meshes.has(keyOf(part)))
        .map((part) => {
          if (!this.#loading.has(keyOf(part))) this.#loading.set(keyOf(part), this.#upload(part));
          return this.#loading.get(keyOf(part));
        }),
    );
  }

  /** `common` uniforms are sent to each program once, for as long as they are the same object. */
  draw(part, features, common, { first = 0, count = 1, values = null } = {}) {
    const { gl } = this,
      mesh = this.#meshes.get(keyOf(part));
    const program = this.#program(part.shader, [...features, part.variant]);
    gl.useProgram(program.linked);
    if (program.common !== common) program.set((program.common = common));
    program.set({ ...part.uniforms, first_texel: (first * INSTANCE_FLOATS) / 4 });
    values?.bind();
    this.#setState(part);
    gl.bindVertexArray(mesh.array);
    gl.drawElementsInstanced(gl.TRIANGLES, mesh.indices, gl.UNSIGNED_INT, 0, count);
  }

  /** Keeps drawing to a rectangle, and wipes it. */
  clear(rectangle, colour = [0, 0, 0]) {
    const { gl } = this;
    gl.viewport(...rectangle);
    gl.scissor(...rectangle);
    gl.depthMask(true);
    gl.clearColor(...colour, 1);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT | gl.STENCIL_BUFFER_BIT);
  }

  #setState({ writes_depth: writesDepth, culled, blend }) {
    const { gl } = this,
      allow = (ability, isOn) => (isOn ? gl.enable(ability) : gl.disable(ability));
    gl.depthMask(writesDepth);
    allow(gl.CULL_FACE, culled !== "none");
    gl.cullFace(culled === "front" ? gl.FRONT : gl.BACK);
    allow(gl.STENCIL_TEST, blend === "shadow");
    allow(gl.BLEND, blend !== "none");
    if (blend === "shadow") gl.blendFunc(gl.DST_COLOR, gl.ZERO);
    if (blend === "alpha") gl.blendFunc(gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA);
  }

  #program(shader, features) {
    const key = `${shader} ${features}`;
    if (!this.#programs.has(key)) {
      const header = PRELUDE + features.map((each) => `#define ${each}\n`).join("");
      this.#programs.set(
        key,
        new Program(
          this.gl,
          this.#contents.shaders[shader].map((each) => header + each),
        ),
      );
    }
    return this.#programs.get(key);
  }

  async #upload(part) {
    const { gl } = this,
      { vertex, index } = this.#contents.columns;
    const [vertices, indices] = await Promise.all([
      tableOf(part.vertices, vertex),
      tableOf(part.indices, index, Uint32Array),
    ]);
    for (let at = 0; this.#lightsFirstCorner && at < indices.length; at += 3) {
      [indices[at], indices[at + 1], indices[at + 2]] = [
        indices[at + 2],
        indices[at],
        indices[at + 1],
      ];
    }
    const array = gl.createVertexArray();
    gl.bindVertexArray(array);
    for (const [target, data] of [
      [gl.ARRAY_BUFFER, vertices],
      [gl.ELEMENT_ARRAY_BUFFER, indices],
    ]) {
      gl.bindBuffer(target, gl.createBuffer());
      gl.bufferData(target, data, gl.STATIC_DRAW);
    }
    let offset = 0;
    ATTRIBUTES.forEach(([, floats], location) => {
      gl.enableVertexAttribArray(location);
      gl.vertexAttribPointer(location, floats, gl.FLOAT, false, VERTEX_BYTES, offset);
      offset += 4 * floats;
    });
    this.#meshes.set(keyOf(part), { array, indices: indices.length });
  }
}

const keyOf = (part) => (part.key ??= `${part.vertices} ${part.indices}`);

class Program {
  #gl;
  #uniforms = new Map();

  constructor(gl, sources) {
    this.#gl = gl;
    const linked = (this.linked = gl.createProgram());
    const shaders = [gl.VERTEX_SHADER, gl.FRAGMENT_SHADER].map((stage, index) => {
      const shader = gl.createShader(stage);
      gl.shaderSource(shader, sources[index]);
      gl.compileShader(shader);
      gl.attachShader(linked, shader);
      return shader;
    });
    ATTRIBUTES.forEach(([name], location) => gl.bindAttribLocation(linked, location, name));
    gl.linkProgram(linked);
    if (!gl.getProgramParameter(linked, gl.LINK_STATUS)) {
      throw new Error(
        [...shaders.map((each) => gl.getShaderInfoLog(each)), gl.getProgramInfoLog(linked)].join(
          "",
        ),
      );
    }
    for (let index = gl.getProgramParameter(linked, gl.ACTIVE_UNIFORMS) - 1; index >= 0; index--) {
      const { name, type } = gl.getActiveUniform(linked, index);
      this.#uniforms.set(name, { type, location: gl.getUniformLocation(linked, name) });
    }
  }

  /** Those that it has no use for are passed over. Those never set are 0, which means plain day. */
  set(uniforms) {
    const gl = this.#gl;
    for (const [name, value] of Object.entries(uniforms)) {
      if (!this.#uniforms.has(name)) continue;
      const { type, location } = this.#uniforms.get(name),
        floats = [value].flat();
      if (type === gl.FLOAT_MAT4) gl.uniformMatrix4fv(location, true, floats);
      else if (type === gl.INT || type === gl.SAMPLER_2D_SHADOW) gl.uniform1i(location, value);
      else gl[`uniform${floats.length}fv`](location, floats);
    }
  }
}

/** Numbers for a shader to read, four to a texel. */
class Values {
  #gl;
  #texture;
  #floats = new Float32Array();

  constructor(gl) {
    this.#gl = gl;
    this.#texture = gl.createTexture();
    this.bind();
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.NEAREST);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAG_FILTER, gl.NEAREST);
  }

  bind() {
    this.#gl.activeTexture(this.#gl.TEXTURE0 + VALUES_UNIT);
    this.#gl.bindTexture(this.#gl.TEXTURE_2D, this.#texture);
  }

  /** Each of the `items` begins `stride` floats after the one before. */
  fill(items, stride) {
    const gl = this.#gl,
      rows = Math.floor((items.length * stride) / 4 / TEXELS_IN_A_ROW) + 1;
    if (this.#floats.length < 4 * TEXELS_IN_A_ROW * rows)
      this.#floats = new Float32Array(4 * TEXELS_IN_A_ROW * rows);
    items.forEach((item, index) => this.#floats.set(item, index * stride));
    this.bind();
    gl.texImage2D(
      gl.TEXTURE_2D,
      0,
      gl.RGBA32F,
      TEXELS_IN_A_ROW,
      rows,
      0,
      gl.RGBA,
      gl.FLOAT,
      this.#floats,
    );
  }
}
