// Draws each point, line or edge of a wireframe as a quad, to get Direct3D's rules and any size.
// A quad's winding gives it the facing of its primitive.

const LEAST_W = 1e-20;

fn corner_of(primitive: u32, corner: u32, instance: u32) -> Vertex {
    return shade_vertex(vertex_at(header().first + primitive * CORNERS + corner % CORNERS), i32(instance));
}

// The snapped position on the screen, in pixels.
fn place_of(position: vec4f) -> vec2f {
    let on_screen = (position.xy / position.w * vec2(1, -1) + 1) * header().half_size + header().corner;
    return round(on_screen * 256) / 256;
}

fn moved_to(vertex: Vertex, on_screen: vec2f) -> Vertex {
    var moved = vertex;
    let at = ((on_screen - header().corner) / header().half_size - 1) * vec2(1, -1);
    moved.position = vec4(at * vertex.position.w, vertex.position.zw);
    return moved;
}

// The depth bias of a triangle, as a change in z/w.
fn bias_of(a: vec4f, b: vec4f, c: vec4f, area: f32) -> f32 {
    let range = header().depth_range.y - header().depth_range.x;
    let plane = (a.z * cross(b.xyw, c.xyw) + b.z * cross(c.xyw, a.xyw) + c.z * cross(a.xyw, b.xyw)) / area;
    let slopes = select(vec2f(), abs(plane.xy) / header().half_size * range, area != 0);
    let deepest = saturate(max(max(a.z / a.w, b.z / b.w), c.z / c.w)) * range + header().depth_range.x;
    let step = select(bitcast<f32>(bitcast<u32>(deepest) & 0x7f800000) / 8388608, 1 / max(DEPTH_STEPS, 1), DEPTH_STEPS > 0);
    var bias = dot(header().bias, vec2(step, max(slopes.x, slopes.y)));
    if header().bias_clamp > 0 { bias = min(bias, header().bias_clamp); }
    if header().bias_clamp < 0 { bias = max(bias, header().bias_clamp); }
    return select(0, bias / range, range > 0);
}

// Narrows the part of a line that is kept to where a distance is not negative.
fn cut(kept: vec2f, start: f32, end: f32) -> vec2f {
    if start < 0 && end < 0 { return vec2(1, 0); }
    let t = start / (start - end);
    return vec2(select(kept.x, max(kept.x, t), start < 0), select(kept.y, min(kept.y, t), end < 0));
}

// The boundary between the columns whose diamonds a line's end has left and the others.
fn boundary(end: vec2f, is_steep: bool, goes_back: bool) -> f32 {
    let pixel = ceil(end) - 1;
    let off = end - pixel - 0.5;
    let is_inside = abs(off.x) + abs(off.y) - select(0, 1.0 / 256, off.y > 0) < 0.5;
    let onward = select(off.x, off.y, is_steep) * select(1.0, -1.0, goes_back);
    return select(pixel.x, pixel.y, is_steep) + f32((!is_inside && onward > 0) != goes_back);
}

@vertex fn vertex_main(@builtin(vertex_index) id: u32, @builtin(instance_index) instance: u32) -> Vertex {
    let edges = select(1u, 3u, CORNERS == 3);
    let primitive = id / 4 / edges;
    let edge = id / 4 % edges;
    let is_end = (id & 2) != 0;
    var side = select(-1.0, 1.0, ((id & 1) != 0) != FRONT_COUNTER_CLOCKWISE);
    var nothing: Vertex;
    nothing.position = vec4(2, 2, 2, 1);

    let first = corner_of(primitive, 0, instance);
    if CORNERS == 1 {
        if !(first.position.w > LEAST_W) { return nothing; }
        return moved_to(first, place_of(first.position) + vec2(side, select(-1.0, 1.0, is_end)) * header().reach);
    }

    let a = corner_of(primitive, edge, instance);
    let b = corner_of(primitive, edge + 1, instance);
    var bias = 0.0;
    if CORNERS == 3 {
        let c = corner_of(primitive, edge + 2, instance).position;
        let area = determinant(mat3x3(a.position.xyw, b.position.xyw, c.xyw));
        let is_back = select(area >= 0, area <= 0, FRONT_COUNTER_CLOCKWISE);
        if select(CULLS_FRONT, CULLS_BACK, is_back) { return nothing; }
        side = select(side, -side, is_back);
        bias = bias_of(a.position, b.position, c, area);
    }

    let nearest = max(abs(a.position.w), abs(b.position.w)) * 1e-6 + LEAST_W;
    var kept = cut(vec2(0, 1), a.position.w - nearest, b.position.w - nearest);
    if CLIPS_DEPTH { kept = cut(kept, a.position.z, b.position.z); }
    if !(kept.x < kept.y) { return nothing; }
    let start = select(mix(a.position, b.position, kept.x), a.position, kept.x == 0);
    let end = select(mix(a.position, b.position, kept.y), b.position, kept.y == 1);
    let origin = place_of(start);
    let along = place_of(end) - origin;

    // How far along the line on the screen this corner is, and how it lies from there.
    var share = f32(is_end);
    var offset = vec2(along.y, -along.x) * inverseSqrt(max(dot(along, along), 1e-6)) * header().reach;
    var values_at = share;
    if IS_THIN {
        let is_steep = abs(along.y) > abs(along.x);
        let length = select(along.x, along.y, is_steep);
        let low = boundary(origin, is_steep, length < 0);
        let high = boundary(origin + along, is_steep, length < 0);
        if (high - low) * length <= 0 { return nothing; }
        share = (select(low, high, is_end) - select(origin.x, origin.y, is_steep)) / length;
        offset = select(vec2(0, -0.5), vec2(0.5, 0), is_steep) * sign(length);
        // The quad reaches up to a pixel past the ends, where values go on as they went, if they safely can.
        if abs(length) >= 2 && max(start.w, end.w) < min(start.w, end.w) * 2 { values_at = share; }
    }
    let t = values_at * start.w / mix(end.w, start.w, values_at);
    var vertex = between(first, a, b, mix(kept.x, kept.y, t));
    vertex.position.z += bias * vertex.position.w;
    if CLIPS_DEPTH && min(start.z, end.z) <= 0 { vertex.position.z = max(vertex.position.z, 0); }
    return moved_to(vertex, origin + along * share + offset * side);
}
